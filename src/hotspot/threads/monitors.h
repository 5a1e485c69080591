#pragma once

#include "hotspot/threads/java_threads.h"

namespace vmscope::hotspot {

/// Reads the ObjectMonitors that threads wait for, and finds their owners among all threads at one moment.
class Monitors {
 public:
  /// `threads` must outlive it.
  Monitors(const Vm& vm, const JavaHeap& heap, std::span<const ThreadHeader> threads);

  uint64_t object_of(uint64_t monitor) const;
  bool is_owned(uint64_t monitor) const { return vm_.read(monitor, owner_) != 0; }

  struct Owner {
    std::optional<size_t> thread;  ///< An index into `threads`.
    uint64_t id = 0;               ///< From JDK 24 on, the id of its Thread, which may be a virtual one.
  };
  Owner owner_of(uint64_t monitor) const;

 private:
  std::optional<size_t> thread_with(uint64_t address) const;
  std::optional<size_t> thread_that_lists(uint64_t object) const;

  const Vm& vm_;
  const JavaHeap& heap_;
  std::span<const ThreadHeader> threads_;
  uint64_t object_;
  Field owner_;
  bool object_is_handle_, owner_is_id_;
  mutable boost::unordered_flat_map<uint64_t, size_t> by_owner_value_;
  mutable std::vector<std::pair<uint64_t, size_t>> by_stack_end_;
  mutable std::optional<boost::unordered_flat_map<uint64_t, size_t>> by_locked_object_;
};

}  // namespace vmscope::hotspot
