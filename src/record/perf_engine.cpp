#include "record/perf_engine.h"

namespace vmscope::record {

using namespace std::chrono_literals;

PerfEngine::PerfEngine(const os::Process& process, os::ThreadIds& thread_ids, Nanos interval)
    : thread_ids_(thread_ids),
      interval_(interval),
      wanted_period_(interval),
      period_(interval),
      sampler_(process, interval, machine::Registers::kPerfMask),
      window_start_(os::now()),
      cpu_at_window_start_(process.cpu_time().value_or(0ns)) {}

void PerfEngine::read(Batch& batch, Nanos process_cpu) {
  using Kind = Batch::ThreadNews::Kind;
  sampler_.read({
      .sample =
          [&](const os::PerfSampler::Sample& sample) {
            const auto registers = machine::Registers::from_perf(sample.registers);
            batch.samples.push_back({thread_ids_.own_id(sample.tid), sample.period, /*from_timer=*/false});
            // Besides its size limit, the kernel stops at a page that is not there, as in an unused buffer.
            batch.snapshots.push_back(
                {registers, {registers.sp(), sample.stack}, /*stack_may_be_cut=*/true, sample.time});
          },
      .thread_renamed =
          [&](pid_t tid, std::string_view name) {
            batch.thread_news.push_back({thread_ids_.own_id(tid), Kind::kNamed, {}, std::string(name)});
          },
      .thread_started =
          [&](pid_t tid, Nanos time) {
            batch.thread_news.push_back({thread_ids_.own_id(tid), Kind::kStarted, time});
          },
      .thread_ended =
          [&](pid_t tid, Nanos time) {
            batch.thread_news.push_back({thread_ids_.own_id(tid), Kind::kEnded, time});
            ++ended_in_window_;
          },
  });
  choose_period(process_cpu);
}

void PerfEngine::release(size_t copy_size) {
  sampler_.release();
  const Nanos now = os::now();
  const bool is_urgent = copy_size > copy_size_;
  if ((wanted_period_ == period_ && copy_size == copy_size_) || (now < next_change_ && !is_urgent)) return;
  if (sampler_.change(wanted_period_, copy_size)) {
    period_ = wanted_period_;
    copy_size_ = copy_size;
  }
  next_change_ = now + 50 * (os::now() - now);  // With many threads, a change is costly.
}

/// A new thread's first sample comes after a whole period, and what it runs after its last one is lost. So
/// while threads end often, the period is kept to a small part of the CPU time that goes by for each.
void PerfEngine::choose_period(Nanos process_cpu) {
  constexpr int64_t kEnoughThreads = 8;
  constexpr int64_t kSamplesPerThread = 8;
  constexpr Nanos kShortestPeriod = 250us;
  const Nanos now = os::now();
  if (ended_in_window_ < kEnoughThreads && now - window_start_ < 1s) return;

  const Nanos cpu_per_thread = (process_cpu - cpu_at_window_start_) / std::max<int64_t>(ended_in_window_, 1);
  const Nanos wanted =
      ended_in_window_ < kEnoughThreads
          ? interval_
          : std::min(interval_, std::max(kShortestPeriod, cpu_per_thread / kSamplesPerThread));
  if (wanted < period_ * 2 / 3 || wanted > period_ * 2 || wanted == interval_) wanted_period_ = wanted;
  window_start_ = now;
  cpu_at_window_start_ = process_cpu;
  ended_in_window_ = 0;
}

}  // namespace vmscope::record
