#pragma once

#include "hotspot/threads/monitors.h"
#include "hotspot/threads/stack_copies.h"
#include "hotspot/unwinder.h"
#include "os/thread_ids.h"

namespace vmscope::hotspot {

/// One JavaThread as it was at one moment. Addresses of objects are those of its epoch.
struct ThreadReading {
  /// A lock that it waits to get, and who had it then.
  struct Wish {
    uint64_t monitor = 0;          ///< 0 for a `java.util.concurrent` lock.
    std::optional<size_t> holder;  ///< An index into the list of all threads.
    /// A holder that is a virtual thread, mounted or not, or has ended. Of a monitor's, only the id is known.
    std::optional<model::DumpedThread> virtual_holder;

    bool operator==(const Wish&) const = default;
  };

  ThreadHeader header;
  uint64_t epoch = 0;
  /// Its stack and locks are also those of `mounted`, which has none yet.
  model::DumpedThread thread;
  std::optional<model::DumpedThread> mounted;
  std::optional<Wish> wish;  ///< The first of `thread.locks` tells which object.

  bool operator==(const ThreadReading&) const = default;
};

/// Reads threads while they run and the collector moves their objects, with no safepoint.
class ThreadReader {
 public:
  struct Options {
    bool native_frames = false;
    /// Lets ptrace hold a thread in Java code that perf events do not catch.
    bool may_hold = false;
  };

  /// `objects` is the list's.
  ThreadReader(const Vm& vm, JavaThreads& list, const ThreadObjects& objects, Unwinder& unwinder,
               model::Profile& profile, os::ThreadIds& ids, Options options);

  /// One reading for each of `threads`, or nothing for one that has ended or has no Thread object.
  std::vector<std::optional<ThreadReading>> read(std::span<const ThreadHeader> threads);

  /// How many of the last `read` are alive, but never held still for long enough.
  size_t unread() const { return unread_; }
  /// True if a collection did not end, so that objects were read while they may have been half moved.
  bool met_endless_pause() const { return met_endless_pause_; }

 private:
  using Readings = std::vector<std::optional<ThreadReading>>;

  uint64_t await_epoch();
  std::vector<size_t> attempt(std::span<const size_t> numbers, int attempts_left);
  StackCopies::Snapshots copy_stacks(StackCopies& copies, std::span<const ThreadHeader> headers,
                                     std::span<const uint32_t> tids, bool even_outside_java);
  std::optional<ThreadReading> describe(const ThreadHeader& header, const Unwinder::Result* stack,
                                        bool is_still, const Monitors& monitors) const;
  void add_wait(ThreadReading& reading, uint64_t thread_object, const Monitors& monitors) const;
  void add_monitors(ThreadReading& reading, std::span<const FrameMonitor> frame_monitors) const;

  const Vm& vm_;
  JavaThreads& list_;
  const ThreadObjects& objects_;
  Unwinder& unwinder_;
  model::Profile& profile_;
  os::ThreadIds& ids_;
  Options options_;
  bool met_endless_pause_ = false;
  size_t unread_ = 0;

  // Of the current `read`.
  std::span<const ThreadHeader> all_;
  boost::unordered_flat_map<uint64_t, size_t> numbers_;
  Readings readings_;
  std::vector<bool> has_moved_;
};

}  // namespace vmscope::hotspot
