#include "hotspot/unwinder.h"

namespace vmscope::hotspot {
namespace {

constexpr size_t kMostRoots = 100'000;

}  // namespace

Unwinder::Unwinder(const Vm& vm, model::Frames& frames, model::Stacks& stacks)
    : vm_(vm),
      frames_(frames),
      stacks_(stacks),
      reclamation_(vm),
      methods_(vm, frames),
      sites_(vm, methods_, frames),
      wrapper_anchor_(vm.structs(), "JavaCallWrapper::_anchor") {}

void Unwinder::drop_native_frames(size_t begin, std::vector<FrameMonitor>& monitors) {
  auto monitor = monitors.begin();
  size_t kept = begin;
  for (size_t i = begin; i < batch_frames_.size(); ++i) {
    for (; monitor != monitors.end() && monitor->frame == i - begin; ++monitor)
      monitor->frame = static_cast<uint32_t>(kept - begin);
    const model::FrameKind kind = frames_[batch_frames_[i]].kind;
    if (kind <= model::FrameKind::kNativeMethod || kind == model::FrameKind::kMarker)
      batch_frames_[kept++] = batch_frames_[i];
  }
  batch_frames_.resize(kept);
}

void Unwinder::walk(const machine::Snapshot& snapshot, Purpose purpose) {
  const size_t begin = batch_frames_.size();
  sites_.begin_sample(snapshot.time);
  const Site* top =
      snapshot.is_anchored ? nullptr : sites_.find(snapshot.registers.pc(), Arrival::kInterrupted);
  const CodeBlob* code = top != nullptr ? sites_.compiled_code_of(*top) : nullptr;
  Result result{.compile_id = code != nullptr ? std::optional(code->compiled->compile_id) : std::nullopt};
  const bool is_dump = purpose != Purpose::kSample;
  const StackWalk::Context context{sites_,
                                   methods_,
                                   frames_,
                                   plain_roots_,
                                   vm_.feature_version(),
                                   wrapper_anchor_,
                                   purpose == Purpose::kDump,
                                   is_dump ? &result.monitors : nullptr,
                                   is_dump};
  StackWalk walk(context, snapshot, batch_frames_);
  const StackWalk::End end = walk.run();
  result.truncated = end == StackWalk::End::kTruncated;
  result.incomplete = end == StackWalk::End::kIncomplete;
  result.stack_used = walk.stack_used();
  result.has_java_frames = walk.saw_java();
  result.mounting_frame = walk.mounting_frame();
  if (purpose == Purpose::kDump) drop_native_frames(begin, result.monitors);
  if (sites_.is_in_doubt()) {
    batch_frames_.resize(begin);
    batch_frames_.push_back(frames_.intern_marker(model::marker::kIncomplete));
    result = {.incomplete = true, .has_java_frames = true};
  }
  results_.push_back(std::move(result));
  batch_ends_.push_back(batch_frames_.size());
}

std::span<const Unwinder::Result> Unwinder::unwind(std::span<const machine::Snapshot> snapshots,
                                                   Purpose purpose) {
  Nanos oldest = Nanos::max();
  for (const machine::Snapshot& snapshot : snapshots) oldest = std::min(oldest, snapshot.time);
  sites_.begin_batch(oldest);
  Reclamation::News news = reclamation_.look();
  methods_.begin_batch(news);
  stable_since_ = news.stable_since;
  if (snapshots.empty()) return {};
  if (plain_roots_.size() > kMostRoots) plain_roots_.clear();

  constexpr int kMostAttempts = 8;
  bool confirmed = false;
  for (int attempt = 0; attempt < kMostAttempts && !confirmed && !vm_.memory().gone(); ++attempt) {
    batch_frames_.clear();
    batch_ends_.clear();
    results_.clear();
    for (const machine::Snapshot& snapshot : snapshots) walk(snapshot, purpose);
    const Nanos stable_before = std::exchange(news, reclamation_.look()).stable_since;
    if (news.check_methods) methods_.begin_batch(news);
    confirmed = sites_.confirm(news.stable_since > oldest) && news.stable_since == stable_before;
  }
  if (!confirmed || vm_.memory().gone()) return {};

  for (size_t i = 0, begin = 0; i < results_.size(); begin = batch_ends_[i++]) {
    results_[i].stack = stacks_.intern(std::span(batch_frames_).subspan(begin, batch_ends_[i] - begin));
  }
  return results_;
}

std::string Unwinder::native_function_at(uint64_t address) {
  const Site* site = sites_.find(address, Arrival::kInterrupted);
  return site != nullptr && site->rule == Site::Rule::kTables ? frames_.name(site->frames[0]) : "";
}

}  // namespace vmscope::hotspot
