#pragma once

#include <map>

#include "hotspot/unwinder.h"
#include "os/perf_sampler.h"

namespace vmscope::record {

/// Chooses how much of a stack perf events copy.
///
/// The kernel does not know where a stack ends. If readable memory follows, as it does the main thread's, it
/// copies the whole 64 KB, which doubles the cost of a shallow sample. So a program that has shown only
/// shallow stacks gets small copies, until the first sign of a deeper one. Samples that a small copy cut off
/// are held back, and the thread's next sample that is as deep stands for their time too.
class CopySize {
 public:
  static constexpr size_t kSmall = 16 << 10;

  size_t wanted() const;

  /// For each perf sample. False if it is held back; otherwise its weight may have grown.
  bool admit(const machine::Snapshot& snapshot, const hotspot::Unwinder::Result& result,
             model::CpuSample& sample);
  /// Appends what is still held back, as it is.
  void finish(std::vector<model::CpuSample>& out);

 private:
  uint64_t needlessly_large_ = 0;
  bool saw_deep_stack_ = false;
  std::map<model::ThreadId, std::vector<model::CpuSample>> held_;
};

}  // namespace vmscope::record
