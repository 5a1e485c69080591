#pragma once

#include <string_view>

#include "os/clock.h"
#include "os/perf_ring.h"
#include "os/process.h"

namespace vmscope::os {

/// Has the kernel copy the registers and stack of each thread of a process, present or future, every so much
/// of its CPU time. The process gets no signal and runs none of our code.
class PerfSampler {
 public:
  /// The kernel copies no more of a stack than fits in a record of 64 KiB.
  static constexpr size_t kStackLimit = 65000;

  struct Sample {
    pid_t tid;
    Nanos time;
    Nanos period;
    std::span<const std::byte> registers;  ///< 8 bytes for each bit of the mask, lowest first.
    std::span<const std::byte> stack;
  };

  struct Visitor {
    std::function<void(const Sample&)> sample;
    std::function<void(pid_t tid, std::string_view name)> thread_renamed;
    std::function<void(pid_t tid, Nanos time)> thread_started, thread_ended;
  };

  /// Throws Error, with cause and remedy, if the kernel refuses.
  PerfSampler(const Process& process, Nanos period, uint64_t register_mask);

  /// False where an unprivileged user may not sample time that is spent in the kernel.
  bool sees_kernel_time() const { return settings_.exclude_kernel == 0; }
  uint64_t lost() const { return lost_; }
  /// Each becomes readable when its ring is half full.
  std::vector<int> wake_fds() const;

  /// What a visitor is given stays valid until `release`.
  void read(const Visitor& visitor);
  void release();

  /// `stack_size` is a multiple of 8. False, with nothing changed, if the kernel refuses. It takes as long as
  /// the start did. `read` must come between two calls.
  bool change(Nanos period, size_t stack_size);

  /// The kernel tells of lost samples only with the next one that it stores, so call this at the end.
  void count_unreported_losses();

 private:
  void open_rings(Nanos period);
  void follow_all_threads();
  bool follow(pid_t tid, std::vector<Fd>& events);
  uint64_t lost_by_open_events() const;
  Fd open_event(pid_t tid, int cpu);
  void read_sample(std::span<const std::byte> body, int cpu, const Visitor& visitor);

  Process process_;
  perf_event_attr settings_{};
  std::vector<PerfRing> rings_;
  std::vector<Fd> events_;
  Nanos since_{};  // When all of `events_` were in place.
  /// A thread that started while we were attaching may have an inherited event and one of its own.
  /// Then, for each thread and CPU, only the event that gave the first sample counts.
  boost::unordered_flat_map<std::pair<pid_t, int>, uint64_t> counted_event_;
  bool has_latecomers_ = false;
  uint64_t lost_ = 0;
  uint64_t lost_by_closed_events_ = 0;
};

}  // namespace vmscope::os
