#pragma once

#include "os/perf_sampler.h"
#include "os/thread_ids.h"
#include "record/batch.h"

namespace vmscope::record {

/// CPU samples from perf events.
class PerfEngine {
 public:
  /// Throws Error if the kernel refuses.
  PerfEngine(const os::Process& process, os::ThreadIds& thread_ids, Nanos interval);

  os::PerfSampler& sampler() { return sampler_; }
  const os::PerfSampler& sampler() const { return sampler_; }

  /// `process_cpu` is the process's CPU time so far.
  void read(Batch& batch, Nanos process_cpu);
  /// Gives up the batch's stacks, and adapts to what it has shown.
  void release(size_t copy_size);

 private:
  void choose_period(Nanos process_cpu);

  os::ThreadIds& thread_ids_;
  Nanos interval_;
  Nanos wanted_period_;
  Nanos period_;
  size_t copy_size_ = os::PerfSampler::kStackLimit;
  os::PerfSampler sampler_;

  Nanos next_change_{};
  Nanos window_start_;
  Nanos cpu_at_window_start_;
  int64_t ended_in_window_ = 0;
};

}  // namespace vmscope::record
