#include "record/jit_recorder.h"

#include <fmt/core.h>

#include "os/error.h"

namespace vmscope::record {
namespace {

using namespace std::chrono_literals;

/// Surveys take at most a thousandth of a core, or three where they are the only source of news.
constexpr Nanos kShortestSurveyPeriod = 1s;
constexpr int kIdleFactor = 1000;
constexpr int kIdleFactorWithoutNotices = 333;
/// Samples wait meanwhile.
constexpr Nanos kLongestSlice = 20ms;
constexpr Nanos kLongestLastSlice = 10s;
/// The JVM waits for twice as long.
constexpr Nanos kLongestSliceAtExit = 500ms;

bool is_starting(const AgentLink* agent) {
  return agent != nullptr && agent->hello().tid != 0;
}

}  // namespace

JitRecorder::JitRecorder(Context context, const Settings& settings)
    : context_(std::move(context)),
      tracker_(context_.vm, context_.unwinder, context_.profile, settings.code_of,
               is_starting(context_.agent)) {
  context_.unwinder.use_history([this](const hotspot::CodeBlob& blob) { return past_of(blob); });
  if (settings.recompile)
    recompilation_.emplace(context_.jvm, context_.vm, context_.agent, context_.profile, settings,
                           context_.note);
}

bool JitRecorder::has_notices() const {
  return context_.agent != nullptr && context_.agent->follows_code();
}

hotspot::CodePast JitRecorder::past_of(const hotspot::CodeBlob& blob) {
  if (!is_ready_) return {};
  const hotspot::CodePast past = tracker_.past_of(blob, os::now() - context_.start);
  // Surveys alone tell only within seconds when code was replaced, which would put too many samples in doubt.
  return {past.since ? std::optional(*past.since + context_.start) : std::nullopt,
          has_notices() ? past.others_until + context_.start : 0ns};
}

bool JitRecorder::is_ready() {
  try {
    is_ready_ = !has_failed_ && tracker_.is_ready();
  } catch (const Error& error) {
    has_failed_ = true;
    context_.note(fmt::format("The jit event is not recorded: {}. {}", error.what(), error.remedy()));
  }
  return is_ready_;
}

void JitRecorder::take(std::span<const Batch::CodeNotice> notices) {
  boost::unordered_flat_map<uint64_t, const Batch::CodeNotice*> latest_loads;
  for (const Batch::CodeNotice& notice : notices) {
    if (notice.type == wire::RecordType::kCodeLoad) latest_loads[notice.address] = &notice;
  }
  const bool stubs_are_replayed = !is_starting(context_.agent) && next_survey_ == 0ns;
  for (const Batch::CodeNotice& notice : notices) {
    const Nanos now = os::now() - context_.start;
    const Nanos time = std::clamp(notice.time, context_.start, context_.start + now) - context_.start;
    if (notice.type == wire::RecordType::kCodeLoad) {
      tracker_.loaded({notice.address, notice.size, notice.method_id, time},
                      latest_loads[notice.address] == &notice, now);
    } else if (notice.type == wire::RecordType::kCodeUnload) {
      tracker_.unloaded(notice.address, time);
    } else {
      tracker_.generated({notice.name, notice.address, static_cast<uint32_t>(notice.size),
                          stubs_are_replayed ? std::nullopt : std::optional(time)});
    }
  }
}

void JitRecorder::before_unwinding(const Batch& batch, bool last) {
  constexpr size_t kMostEarlyNotices = 10'000;
  if (!is_ready()) {
    if (early_notices_.size() < kMostEarlyNotices)
      std::ranges::copy(batch.code_notices, std::back_inserter(early_notices_));
    return;
  }
  take(std::exchange(early_notices_, {}));
  take(batch.code_notices);
  const Nanos now = os::now();
  if (!last && (now < next_survey_ || traps_are_due_)) return;
  const Nanos cpu_before = os::thread_cpu_time();
  tracker_.survey(now - context_.start);
  survey_cost_ = os::thread_cpu_time() - cpu_before;
  next_survey_ = now;
  if (!is_jit_off_ && context_.vm.flag("UseCompiler") == false) {
    is_jit_off_ = true;
    context_.note(
        "The JIT is off: the JVM runs with -Xint, or has stopped compiling because its code cache was full "
        "(-XX:ReservedCodeCacheSize).");
  }
  traps_are_due_ = true;
}

model::CodePlace JitRecorder::place_of(const machine::Snapshot& snapshot,
                                       const hotspot::Unwinder::Result& result, Nanos time) {
  if (recompilation_) recompilation_->note_sample(snapshot.registers.pc());
  if (!is_ready_ || !result.compile_id) return {};
  return tracker_.place_of(snapshot.registers.pc(), *result.compile_id, time);
}

void JitRecorder::after_unwinding(bool last) {
  if (!is_ready_) return;
  const bool is_exiting = context_.agent != nullptr && context_.agent->is_exiting();
  is_behind_ = !tracker_.catch_up(os::now() + (!last        ? kLongestSlice
                                               : is_exiting ? kLongestSliceAtExit
                                                            : kLongestLastSlice));
  if (traps_are_due_ && (!is_behind_ || last)) {
    const Nanos cpu_before = os::thread_cpu_time();
    tracker_.count_traps(os::now() - context_.start);
    survey_cost_ += os::thread_cpu_time() - cpu_before;

    next_survey_ += std::max(kShortestSurveyPeriod,
                             survey_cost_ * (has_notices() ? kIdleFactor : kIdleFactorWithoutNotices));
    traps_are_due_ = false;
  }
  // It looks for its methods among those that are compiled, so it needs the first survey's.
  if (recompilation_ && !is_behind_) recompilation_->step(context_.unwinder.methods(), last);
  if (last) tracker_.finish();
}

}  // namespace vmscope::record
