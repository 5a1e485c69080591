#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/call_tree.h"

namespace vmscope::analysis {

struct ThreadTime {
  model::ThreadId thread{};
  Nanos cpu{};
  uint64_t samples = 0;
  uint64_t incomplete_stacks = 0;
  uint64_t truncated_stacks = 0;
};

/// Every thread that has a sample, by falling CPU time.
std::vector<ThreadTime> thread_times(const model::Profile& profile, const CallTree& tree);

/// For each name, the pattern that it shares with its pool, such as `pool-1-thread-*`. That one and
/// `pool-2-thread-*` stay apart while there are few such pools.
std::vector<std::string> pool_patterns(const std::vector<std::string_view>& names);

/// Threads of one kind whose names differ at most in numbering.
struct ThreadGroup {
  struct Method {
    MethodId method{};
    Nanos self{};
  };

  std::string name;  ///< The members' own name if they share one, else a pattern such as `pool-1-thread-*`.
  model::ThreadKind kind{};
  Nanos cpu{};
  std::vector<model::ThreadId> threads;  ///< By falling CPU time.
  std::vector<Method> hottest_methods;   ///< At most three, by falling self time.
};

/// Groups and their members keep the order of `threads`. Leaves the times and methods empty.
std::vector<ThreadGroup> form_groups(const model::Profile& profile,
                                     const std::vector<model::ThreadId>& threads);

/// By falling CPU time.
std::vector<ThreadGroup> group_threads(const model::Profile& profile, const CallTree& tree,
                                       const std::vector<ThreadTime>& threads);

}  // namespace vmscope::analysis
