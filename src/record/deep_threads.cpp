#include "record/deep_threads.h"

#include "os/perf_sampler.h"

namespace vmscope::record {
namespace {

/// In the thread's CPU time.
constexpr Nanos kLongestWait = std::chrono::milliseconds(300);

}  // namespace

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
  using Timer = Moved::Timer;
  if (thread.timer == Timer::kFailed) {
    if (!raw.from_timer) out_.push_back(sample);
    return;
  }
  // An inherited event cannot be switched off for one thread, so its samples keep coming.
  if (!raw.from_timer) {
    if (snapshot.time < thread.since) {
      (truncated ? thread.held : out_).push_back(sample);
    } else if (thread.timer == Timer::kAwaited) {
      thread.spare.push_back(sample);
      thread.spare_weight += sample.weight;
      if (thread.spare_weight < kLongestWait) return;
      thread.timer = Timer::kFailed;
      store_held(thread);
    }
    return;
  }
  thread.timer = Timer::kWorks;
  thread.spare.clear();
  if (is_deep) {
    for (const model::CpuSample& held : std::exchange(thread.held, {})) sample.weight += held.weight;
  }
  store_held(thread);
  out_.push_back(sample);
}

void DeepThreads::store_held(Moved& thread) {
  for (auto* samples : {&thread.held, &thread.spare}) {
    out_.insert(out_.end(), samples->begin(), samples->end());
    samples->clear();
  }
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
