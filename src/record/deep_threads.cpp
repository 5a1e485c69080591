#include "record/deep_threads.h"

#include "os/perf_sampler.h"

namespace vmscope::record {

void DeepThreads::add(const Batch::Sample& raw, const machine::Snapshot& snapshot, bool truncated,
                      model::CpuSample sample) {
  const bool is_deep = snapshot.stack.bytes.size() >= os::PerfSampler::kStackLimit;
  auto found = moved_.find(raw.tid);
  if (found == moved_.end()) {
    if (raw.from_timer || !truncated || !is_deep) return out_.push_back(sample);
    agent_.arm_timer(raw.tid);
    found = moved_.emplace(raw.tid, Moved{.since = os::now()}).first;
    any_moved_ = true;
  }
  Moved& thread = found->second;
  if (!raw.from_timer) {
    // An inherited event cannot be switched off for one thread, so its samples keep coming.
    if (raw.time < thread.since)
      (truncated && !thread.timer_has_fired ? thread.held : out_).push_back(sample);
    return;
  }
  thread.timer_has_fired = true;
  if (is_deep) {
    for (const model::CpuSample& held : std::exchange(thread.held, {})) sample.weight += held.weight;
  }
  store_held(thread);
  out_.push_back(sample);
}

void DeepThreads::store_held(Moved& thread) {
  out_.insert(out_.end(), thread.held.begin(), thread.held.end());
  thread.held.clear();
}

void DeepThreads::thread_ended(uint32_t tid) {
  if (const auto found = moved_.find(tid); found != moved_.end()) {
    store_held(found->second);
    moved_.erase(found);
  }
}

void DeepThreads::finish() {
  for (auto& [tid, thread] : moved_) store_held(thread);
}

}  // namespace vmscope::record
