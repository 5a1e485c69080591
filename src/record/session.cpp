#include "record/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/error.h"
#include "os/heap.h"
#include "os/host.h"
#include "record/agent_listener.h"
#include "record/thread_dumper.h"

namespace vmscope::record {
namespace {

using namespace std::chrono_literals;

/// Samples are named from the JVM's memory as it is now, so they should not wait long. But every batch starts
/// with cold caches, so they do wait while the JVM frees nothing and the agent will hold up its exit.
constexpr Nanos kStepPeriod = 50ms;
constexpr Nanos kQuietStepPeriod = 100ms;

/// With no agent to hold up its exit, a short-lived JVM takes its last samples with it. So does a class that
/// is unloaded.
constexpr Nanos kUrgentStepPeriod = 5ms;
constexpr Nanos kYouth = 1s;
/// Also the longest that samples wait. With a step on top, it is still less than a second.
constexpr Nanos kFlushPeriod = 750ms;

std::unique_ptr<hotspot::Vm> open_vm(Session::Target& target, AgentLink* agent) {
  if (target.vm) return std::move(target.vm);
  return std::make_unique<hotspot::Vm>(
      target.jvm, agent != nullptr ? std::optional(agent->take_mem_file()) : std::nullopt);
}

}  // namespace

Session::Session(Target target, const Settings& settings, RecordingFiles* files, const Observer& observer)
    : observer_(observer),
      jvm_(target.jvm),
      agent_(std::move(target.agent)),
      vm_(open_vm(target, agent_.get())),
      thread_ids_(vm_->process()),
      unwinder_(*vm_, profile_.frames, profile_.stacks),
      virtual_threads_(*vm_),
      threads_(*vm_, thread_ids_, profile_, agent_ ? agent_->hello().tid : 0) {
  start_engines(settings);
  for (const std::string& sentence : target.notes) note(sentence);
  if (settings.jit) {
    jit_.emplace(JitRecorder::Context{jvm_, *vm_, unwinder_, profile_, agent_.get(), start_,
                                      [this](const std::string& sentence) { note(sentence); }},
                 settings);
  }
  if (settings.wall || settings.lock)
    activity_.emplace(*vm_, unwinder_, thread_ids_, threads_, profile_, settings, start_);
  takes_dumps_ = settings.thread;
  if (takes_dumps_) threads_.record_events(start_);
  if (takes_dumps_ && !target.is_starting) add_dump();
  virtual_threads_.begin_batch();
  name_runtime();
  model::Origin& origin = profile_.origin;
  origin.pid = vm_->process().pid();
  origin.host = os::host_name();
  origin.program = target.jvm.program;
  origin.engine = perf_ ? "perf" : "timer";
  origin.start = std::chrono::system_clock::now().time_since_epoch() - (os::now() - start_);
  origin.cpu_interval = perf_ ? settings.interval : std::max(settings.interval, os::kernel_tick());
  if (settings.duration) end_ = start_ + *settings.duration;
  if (files != nullptr) {
    RecordingFiles::File file = files->create(origin);
    progress_.path = file.path;
    writer_.emplace(std::move(file.fd), file.path);
  }
  flush();
  os::prefer_huge_pages();
  observer_.started(progress());
}

void Session::start_engines(const Settings& settings) {
  if (!agent_ || needs_perf_events(settings)) {
    try {
      perf_.emplace(vm_->process(), thread_ids_, settings.interval);
    } catch (const Error& error) {
      if (!agent_) throw;
      agent_->arm_all_timers();
      note(fmt::format("Sampling at the kernel's tick, not at the interval asked for: {}. {}", error.what(),
                       error.remedy()));
    }
  }
  start_ = os::now();
  cpu_at_start_ = vm_->process().cpu_time().value_or(0ns);
  if (perf_) {
    if (agent_) deep_threads_.emplace(*agent_, profile_.cpu_samples);
    if (!perf_->sampler().sees_kernel_time()) {
      note(
          "CPU time within the kernel is not sampled. That needs root or `sysctl "
          "kernel.perf_event_paranoid=1`.");
    }
  } else if (!needs_perf_events(settings)) {
    // The timers have been running since the agent started.
    start_ = std::clamp(Nanos(agent_->hello().time_ns), start_ - 1min, start_);
    cpu_at_start_ = std::clamp(Nanos(agent_->hello().process_cpu_ns), 0ns, cpu_at_start_);
  }
}

void Session::add_wake_fds(std::vector<int>& fds) const {
  if (agent_) fds.push_back(agent_->wake_fd());
  if (perf_) std::ranges::copy(perf_->sampler().wake_fds(), std::back_inserter(fds));
}

bool Session::step() {
  const Nanos now = os::now();
  if (now >= end_) return false;
  const bool is_behind = jit_ && jit_->is_behind();
  const bool can_wait = !perf_ && !is_behind && unwinder_.can_wait() && !agent_->has_news();
  const bool is_urgent = (!agent_ && now - start_ < kYouth) || unwinder_.is_urgent();
  next_step_ = std::min(end_, now + (can_wait    ? kQuietStepPeriod
                                     : is_urgent ? kUrgentStepPeriod
                                                 : kStepPeriod));
  const Nanos next_look = activity_ ? activity_->next_look() : Nanos::max();
  if (can_wait && now < next_flush_ && now < next_look) {
    next_step_ = std::min(next_step_, next_look);
    return true;
  }

  if (!drain(/*last=*/false)) return false;
  if (activity_) next_step_ = std::min(next_step_, activity_->next_look());
  if (jit_ && jit_->is_behind()) next_step_ = now;
  if (now >= next_flush_) flush();
  observer_.advanced(progress());
  return true;
}

/// The kernel sums over all threads for it, so with many of them it is not read at every step.
std::optional<Nanos> Session::process_cpu(bool must_be_fresh) {
  constexpr int kRestPerReading = 2000;
  if (const Nanos before = os::now(); must_be_fresh || before >= next_cpu_reading_) {
    latest_cpu_ = vm_->process().cpu_time();
    next_cpu_reading_ = before + std::min(kRestPerReading * (os::now() - before), kFlushPeriod);
  }
  return latest_cpu_;
}

/// False if no more samples will come.
bool Session::drain(bool last) {
  // A dead process's pid may become another's, so this is read before the memory is found to be there.
  const auto cpu = vm_->memory().gone() ? std::nullopt : process_cpu(/*must_be_fresh=*/last || perf_);
  const Nanos now = os::now();
  batch_.clear();
  // The agent's samples come first: they tell which perf samples of a deep thread are not needed.
  const bool agent_goes_on = !agent_ || agent_->read(batch_);
  if (perf_) perf_->read(batch_, cpu.value_or(0ns));
  if (perf_ && last) perf_->sampler().count_unreported_losses();

  if (jit_) jit_->before_unwinding(batch_, last);
  const auto results = unwinder_.unwind(batch_.snapshots);
  not_unwound_ += batch_.samples.size() - results.size();
  virtual_threads_.begin_batch();
  store(results);
  if (perf_) perf_->release(copy_size_.wanted());
  if (agent_) agent_->release();
  threads_.update(batch_.thread_news, /*last=*/false);
  for (const Batch::ThreadNews& news : batch_.thread_news) {
    if (news.kind == Batch::ThreadNews::Kind::kEnded && deep_threads_) deep_threads_->thread_ended(news.tid);
  }

  if (jit_) jit_->after_unwinding(last);
  if (!last) look_at_threads();
  threads_.update({}, last);
  name_runtime();

  model::Totals& totals = profile_.totals;
  if (cpu) totals.duration = now - start_;  // Otherwise the JVM ended at some time since the last batch.
  totals.process_cpu = std::max(totals.process_cpu, cpu.value_or(0ns) - cpu_at_start_);
  totals.lost_samples =
      not_unwound_ + (perf_ ? perf_->sampler().lost() : 0) + (agent_ ? agent_->lost_samples() : 0);
  if (!agent_ && results.empty()) vm_->memory().read<char>(0);  // Finds out whether it is gone.
  return agent_goes_on && !vm_->memory().gone();
}

void Session::store(std::span<const hotspot::Unwinder::Result> results) {
  const Nanos now = os::now();
  for (size_t i = 0; i < results.size(); ++i) {
    const Batch::Sample& raw = batch_.samples[i];
    const machine::Snapshot& snapshot = batch_.snapshots[i];

    model::CpuSample sample{.time = std::clamp(snapshot.time, start_, now) - start_,
                            .weight = raw.weight,
                            .thread = threads_.note_sample(raw.tid, results[i]),
                            .stack = results[i].stack};
    if (jit_) sample.place = jit_->place_of(snapshot, results[i], sample.time);
    if (!raw.from_timer && !copy_size_.admit(snapshot, results[i], sample)) continue;
    if (activity_) activity_->note_sample(sample);
    if (const auto mounted = results[i].mounting_frame != 0
                                 ? virtual_threads_.identify(snapshot, results[i].mounting_frame)
                                 : std::nullopt)
      sample.thread = threads_.note_virtual_thread(mounted->id, mounted->name);
    if (deep_threads_) {
      deep_threads_->add(raw, snapshot, results[i].truncated, sample);
    } else {
      profile_.cpu_samples.push_back(sample);
    }
    if (progress_.first_sample == 0ns || snapshot.time < progress_.first_sample)
      progress_.first_sample = snapshot.time;
    progress_.timer_samples += raw.from_timer ? 1 : 0;
  }
}

void Session::look_at_threads() {
  try {
    if (activity_) activity_->look();
  } catch (const Error& error) {
    activity_.reset();
    profile_.activity.wall_interval = profile_.activity.lock_interval = std::nullopt;
    note(fmt::format("The wall and lock events are not recorded: {}. {}", error.what(), error.remedy()));
  }
}

void Session::add_dump() {
  if (vm_->memory().gone()) return;
  try {
    const Nanos time = os::now() - start_;
    model::ThreadDump dump = ThreadDumper(*vm_, unwinder_, profile_, {}).take();
    dump.time = time;
    if (!vm_->memory().gone()) profile_.dumps.push_back(std::move(dump));
  } catch (const Error& error) {
    // A JVM that is starting or ending has no threads to dump.
    if (!profile_.origin.runtime.empty() && !vm_->memory().gone())
      profile_.notes.push_back(fmt::format("The recording has no thread dump at its end: {}.", error.what()));
  }
}

/// A VM that is starting does not know its release yet.
void Session::name_runtime() {
  if (!profile_.origin.runtime.empty()) return;
  if (const std::string release = vm_->release(); !release.empty())
    profile_.origin.runtime = "HotSpot " + release;
}

void Session::flush() {
  next_flush_ = os::now() + kFlushPeriod;
  if (activity_) activity_->flush();
  const std::vector<model::ThreadId> changed = threads_.take_changed();
  if (!writer_) return;
  written_samples_ += profile_.cpu_samples.size();
  writer_->append(profile_, changed);
}

model::Profile Session::finish() {
  drain(/*last=*/true);
  if (takes_dumps_) add_dump();
  copy_size_.finish(profile_.cpu_samples);
  if (deep_threads_) {
    deep_threads_->finish();
    if (deep_threads_->any_moved())
      note("Threads whose stacks were too deep for perf events were sampled at the kernel's tick.");
  }
  if (agent_) {
    for (const std::string& sentence : agent_->troubles()) note(sentence);
    progress_.handler_time = agent_->handler_time();
  }
  jit_.reset();
  deep_threads_.reset();
  agent_.reset();
  perf_.reset();
  flush();
  if (writer_) writer_->finish();
  observer_.finished(progress());
  return std::move(profile_);
}

void Session::note(const std::string& sentence) {
  profile_.notes.push_back(sentence);
  observer_.note(sentence);
}

const Progress& Session::progress() {
  progress_.origin = profile_.origin;
  progress_.totals = profile_.totals;
  progress_.samples = written_samples_ + profile_.cpu_samples.size();
  return progress_;
}

}  // namespace vmscope::record
