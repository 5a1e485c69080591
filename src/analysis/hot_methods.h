#pragma once

#include <vector>

#include "analysis/call_tree.h"

namespace vmscope::analysis {

struct MethodTime {
  MethodId method{};
  Nanos self{};   ///< With the method as the newest frame.
  Nanos total{};  ///< With the method anywhere on the stack. Recursion counts once.
  /// Nearly all of `total` is handed to a single callee, so the method says nothing that the callee does not.
  bool only_delegates = false;
};

/// Every method that took time, by falling self time, then falling total time, then name.
std::vector<MethodTime> hot_methods(const CallTree& tree);

/// The longest chain of at most `limit` callers, nearest first, that lies under more than half of the self
/// time of `method`.
std::vector<MethodId> main_callers(const CallTree& tree, MethodId method, size_t limit);

}  // namespace vmscope::analysis
