#pragma once

#include <deque>

#include "hotspot/threads/java_threads.h"
#include "os/thread_capture.h"

namespace vmscope::hotspot {

/// Snapshots of threads that are taken from outside, with no signal. They are valid for as long as this
/// lives.
class StackCopies {
 public:
  using Snapshots = std::vector<std::optional<machine::Snapshot>>;

  explicit StackCopies(const Vm& vm) : vm_(vm) {}

  /// Of the threads that are anchored. Each holds only if its header is the same afterwards.
  /// `java_ends` may tell for each where its Java frames end, so that less is copied.
  Snapshots at_anchors(std::span<const ThreadHeader> threads, std::span<const uint64_t> java_ends = {});
  /// Of a thread that is asleep in the kernel, with its native frames. `tid` is in our own pid namespace, as
  /// below.
  std::optional<machine::Snapshot> in_kernel(pid_t tid, uint64_t stack_end);
  /// Of threads that are running. With `list`, one in Java code that perf events do not catch whole is held
  /// for a moment.
  Snapshots while_running(std::span<const pid_t> tids, std::span<const ThreadHeader> threads,
                          const JavaThreads* list);

 private:
  machine::Snapshot keep(const machine::Registers& registers, std::vector<std::byte> stack);

  const Vm& vm_;
  std::deque<std::vector<std::byte>> buffers_;
};

}  // namespace vmscope::hotspot
