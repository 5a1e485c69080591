#pragma once

#include "hotspot/threads/monitors.h"
#include "hotspot/threads/stack_copies.h"
#include "hotspot/unwinder.h"
#include "os/thread_ids.h"

namespace vmscope::hotspot {

/// Looks at all Java threads again and again, from outside. No thread gets a signal or wakes up, and one
/// whose stack is the same as last time is not unwound.
class WallWatcher {
 public:
  struct Thread {
    ThreadHeader header;
    uint32_t tid = 0;
    model::ThreadState state{};
    /// Nothing while it is in Java code, or if it has no Java frame: then the state is kUnknown.
    std::optional<model::StackId> stack;

    // For the watcher.
    size_t stack_hash = 0;
    uint64_t java_end = 0;
    bool may_want_lock = false;
    uint32_t changed_in = 0;  // A look.
  };
  /// A thread that waits for a lock. Both numbers are indexes into the latest look's threads.
  struct Wait {
    size_t waiter = 0;
    std::string lock_type;
    bool is_monitor = false;
    std::optional<size_t> holder;
    model::StackId holder_stack{};  ///< Taken while it held the lock; empty if that could not be done.
  };

  /// `objects` is the list's.
  WallWatcher(const Vm& vm, const JavaThreads& list, const ThreadObjects& objects, Unwinder& unwinder,
              const model::Profile& profile, os::ThreadIds& ids)
      : vm_(vm), list_(list), objects_(objects), unwinder_(unwinder), profile_(profile), ids_(ids) {}

  /// The result is valid until the next call.
  std::span<const Thread> look();
  /// Among the threads of the latest look. Nothing during a pause of the collector's, when objects cannot be
  /// read.
  std::optional<std::vector<Wait>> find_waits();

 private:
  /// A lock's type and its holder.
  struct Wanted {
    std::string type;
    std::optional<size_t> holder;
  };

  std::vector<size_t> choose_threads_to_copy();
  std::vector<size_t> refresh(std::span<const size_t> numbers, bool is_last);
  void classify(Thread& thread, const Monitors& monitors) const;
  std::optional<Wanted> wanted_by(Thread& thread, const Monitors& monitors) const;
  model::StackId stack_now(const Thread& thread);

  const Vm& vm_;
  const JavaThreads& list_;
  const ThreadObjects& objects_;
  Unwinder& unwinder_;
  const model::Profile& profile_;
  os::ThreadIds& ids_;
  uint32_t look_count_ = 0;
  std::vector<Thread> threads_;
  std::vector<ThreadHeader> headers_;
  boost::unordered_flat_map<uint64_t, size_t> numbers_;
};

}  // namespace vmscope::hotspot
