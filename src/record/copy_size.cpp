#include "record/copy_size.h"

namespace vmscope::record {

size_t CopySize::wanted() const {
  constexpr uint64_t kEnoughEvidence = 1000;
  return !saw_deep_stack_ && needlessly_large_ >= kEnoughEvidence ? kSmall : os::PerfSampler::kStackLimit;
}

bool CopySize::admit(const machine::Snapshot& snapshot, const hotspot::Unwinder::Result& result,
                     model::CpuSample& sample) {
  const size_t copied = snapshot.stack.bytes.size();
  const size_t depth = result.truncated ? copied : result.stack_used;
  saw_deep_stack_ = saw_deep_stack_ || depth > kSmall * 3 / 4;
  needlessly_large_ += copied == os::PerfSampler::kStackLimit ? 1 : 0;
  if (result.truncated && copied == kSmall) {
    held_[sample.thread].push_back(sample);
    return false;
  }
  if (const auto held = depth >= kSmall ? held_.extract(sample.thread) : decltype(held_)::node_type()) {
    for (const model::CpuSample& earlier : held.mapped()) sample.weight += earlier.weight;
  }
  return true;
}

void CopySize::finish(std::vector<model::CpuSample>& out) {
  for (const auto& [thread, samples] : std::exchange(held_, {}))
    out.insert(out.end(), samples.begin(), samples.end());
}

}  // namespace vmscope::record
