#pragma once

#include <string>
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

/// By falling CPU time. Pools such as `pool-1-thread-*` and `pool-2-thread-*` stay apart while they are few.
std::vector<ThreadGroup> group_threads(const model::Profile& profile, const CallTree& tree,
                                       const std::vector<ThreadTime>& threads);

}  // namespace vmscope::analysis
