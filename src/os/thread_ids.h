#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "os/process.h"

namespace vmscope::os {

/// Translates between the ids that a process's threads have in its own pid namespace, and in ours.
class ThreadIds {
 public:
  explicit ThreadIds(const Process& process);

  /// A thread of another namespace that ended unseen gets an id that no thread has.
  uint32_t own_id(pid_t our_id);
  std::optional<pid_t> our_id(uint32_t own_id);
  /// The kernel may reuse the id from now on.
  void forget(uint32_t own_id);

 private:
  Process process_;
  bool differ_;
  boost::unordered_flat_map<pid_t, uint32_t> own_ids_;
  boost::unordered_flat_map<uint32_t, pid_t> our_ids_;
};

}  // namespace vmscope::os
