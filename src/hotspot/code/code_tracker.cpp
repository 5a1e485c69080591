#include "hotspot/code/code_tracker.h"

namespace vmscope::hotspot {

using model::CodeEnding;
using CodeState = CompiledMethod::State;

CodeTracker::CodeTracker(const Vm& vm, Unwinder& unwinder, model::Profile& profile,
                         std::optional<std::string> wanted, bool vm_is_new)
    : vm_(vm),
      unwinder_(unwinder),
      frames_(profile.frames),
      map_(profile.code),
      wanted_(std::move(wanted)),
      vm_is_new_(vm_is_new),
      code_cache_(vm),
      stub_names_(vm) {
  unwinder.methods().describe_into(map_.methods);
}

bool CodeTracker::is_ready() {
  if (traps_) return true;
  // The VM loads this class after String and Class, and before it compiles anything.
  if (JavaHeap::known_class(vm_, "Thread") == 0) return false;
  reader_.emplace(vm_, code_cache_, unwinder_, frames_);
  traps_.emplace(vm_, unwinder_.methods(), reader_->setup().trap_reasons.size());
  map_.setup = reader_->setup();
  return true;
}

CodeTracker::KnownByStart::iterator CodeTracker::find(uint64_t address, int32_t compile_id) {
  const auto after = known_.upper_bound(address);
  if (after == known_.begin()) return known_.end();
  const auto known = std::prev(after);
  return address < known->second.end && known->second.compile_id == compile_id ? known : known_.end();
}

CodeTracker::KnownByStart::iterator CodeTracker::first_overlapping(AddressRange range) {
  auto known = known_.lower_bound(range.begin);
  if (known != known_.begin() && std::prev(known)->second.end > range.begin) --known;
  return known != known_.end() && known->first < range.end ? known : known_.end();
}

void CodeTracker::vacate(AddressRange range, Nanos time) {
  constexpr std::chrono::seconds kOldestSample{3};
  while (!vacated_.empty() && vacated_.front().second < time - kOldestSample) vacated_.pop_front();
  vacated_.emplace_back(range, time);
}

CodePast CodeTracker::past_of(const CodeBlob& blob, Nanos time) {
  CodePast past;
  if (const auto known = find(blob.code.begin, blob.compiled->compile_id); known != known_.end()) {
    past.since = known->second.created.value_or(Nanos());
  } else if (first_overlapping(blob.code) != known_.end()) {
    past.others_until = time;
  }
  for (const auto& [range, until] : vacated_) {
    if (range.begin < blob.code.end && blob.code.begin < range.end)
      past.others_until = std::max(past.others_until, until);
  }
  return past;
}

CodeTracker::KnownByStart::iterator CodeTracker::forget(KnownByStart::iterator known, Nanos time) {
  vacate({known->first, known->second.end}, time);
  if (const auto id = known->second.id) {
    map_.endings.push_back(
        {*id, CodeEnding::Kind::kFreed, std::max(time, known->second.created.value_or(time))});
  } else {
    ++map_.missed_compilations;
  }
  return known_.erase(known);
}

/// Null unless it is a compiled method that has been installed and still lives.
CodeTracker::Known* CodeTracker::notice(const CodeBlob& blob, std::optional<Nanos> created, Nanos time) {
  if (!blob.compiled || blob.compiled->state == CodeState::kNotInstalled ||
      blob.compiled->state == CodeState::kDead)
    return nullptr;
  auto found = find(blob.code.begin, blob.compiled->compile_id);
  if (found == known_.end()) {
    for (auto old = first_overlapping(blob.code); old != known_.end() && old->first < blob.code.end;)
      old = forget(old, time);
    found = known_.emplace(blob.code.begin, Known{blob.code.end, blob.compiled->compile_id, created}).first;
    waiting_.push_back({blob});
  }
  Known& known = found->second;
  if (blob.compiled->state == CodeState::kRetired && !known.retired) {
    known.retired = time;
    if (known.id) map_.endings.push_back({*known.id, CodeEnding::Kind::kRetired, time});
  }
  return &known;
}

void CodeTracker::loaded(const Load& load, bool is_latest, Nanos now) {
  const auto& [address, size, method_id, time] = load;
  auto blob = is_latest ? code_cache_.read_blob(address) : std::nullopt;
  // A successor of the same size may be there before its own notice. Up to JDK 25, an id points to its
  // method.
  const bool is_still_there =
      blob && blob->compiled && blob->code.begin == address &&
      vm_.memory().read(method_id).value_or(blob->compiled->method) == blob->compiled->method &&
      (blob->compiled->is_native || blob->compiled->stubs - address == size || blob->code.size() == size);
  // It was in use at `time`. A survey will see if it no longer is.
  if (is_still_there && blob->compiled->state == CodeState::kRetired)
    blob->compiled->state = CodeState::kInUse;
  if (is_still_there && notice(*blob, time, time) != nullptr) return;
  vacate({address, address + size}, now);
  const auto known = known_.find(address);
  if (known == known_.end() || !known->second.created) ++map_.missed_compilations;
}

void CodeTracker::unloaded(uint64_t address, Nanos time) {
  const auto known = known_.find(address);
  if (known == known_.end()) return;
  // The notice may be late, and about an earlier occupant.
  const auto blob = code_cache_.read_blob(address);
  const bool lives = blob && blob->compiled && blob->compiled->compile_id == known->second.compile_id &&
                     blob->compiled->state != CodeState::kDead;
  if (!lives) forget(known, time);
}

CodeTracker::KnownStub& CodeTracker::notice(model::Stub stub) {
  const auto [known, is_new] = stubs_.try_emplace({stub.start, stub.size}, KnownStub{stub_count_});
  if (is_new) {
    ++stub_count_;
    map_.stubs.push_back(std::move(stub));
  }
  return known->second;
}

void CodeTracker::survey(Nanos time) {
  const auto created = ++survey_count_ == 1 && !vm_is_new_ ? std::nullopt : std::optional(time);
  const auto add = [&](AddressRange code, std::string name) -> KnownStub& {
    return notice({std::move(name), code.begin, static_cast<uint32_t>(code.size()), created});
  };
  stub_names_.for_each_new(add);
  auto heaps = code_cache_.survey([&](CodeBlob blob) {
    if (Known* known = notice(blob, created, time)) known->last_survey = survey_count_;
    // The compilers' buffers come and go, and no thread runs in them.
    const bool is_buffer = blob.name.find("uffer") != std::string::npos || blob.name.starts_with("Compile::");
    if (!blob.compiled && !blob.name.empty() && !is_buffer)
      add(blob.code, std::move(blob.name)).last_survey = survey_count_;
  });
  if (vm_.memory().gone()) return;
  map_.heaps = std::move(heaps);
  for (auto known = known_.begin(); known != known_.end();)
    known = known->second.last_survey == survey_count_ ? std::next(known) : forget(known, time);
  boost::unordered::erase_if(stubs_, [&](const auto& known) {
    const bool is_gone = known.second.last_survey.value_or(survey_count_) != survey_count_;
    if (is_gone) map_.stub_endings.push_back({known.second.row, time});
    return is_gone;
  });
}

CodeTracker::Draft CodeTracker::read(CodeBlob blob, const Known& known, bool is_sampled) {
  Draft draft{.blob = std::move(blob)};
  if (!known.id) draft.compilation = reader_->read(draft.blob);
  const auto is_wanted = [&] {
    const Method* method = wanted_ ? unwinder_.methods().find(draft.blob.compiled->method) : nullptr;
    return method != nullptr && frames_[method->function].name.find(*wanted_) != std::string::npos;
  };
  if (is_sampled || is_wanted()) draft.machine_code = reader_->read_machine_code(draft.blob);
  return draft;
}

void CodeTracker::commit(std::vector<Draft> drafts) {
  constexpr int kMostAttempts = 3;
  std::vector<const CodeBlob*> blobs(drafts.size());
  std::ranges::transform(drafts, blobs.begin(), [](const Draft& draft) { return &draft.blob; });
  const std::vector<bool> is_live = code_cache_.still_live(blobs);
  for (size_t i = 0; i < drafts.size(); ++i) {
    Draft& draft = drafts[i];
    const auto found = find(draft.blob.code.begin, draft.blob.compiled->compile_id);
    if (!is_live[i] || found == known_.end()) continue;
    Known& known = found->second;
    if (!known.id && draft.compilation) {
      known.id = model::CompilationId{compilation_count_++};
      map_.compilations.emplace_back(std::move(*draft.compilation)).created = known.created;
      if (known.retired) map_.endings.push_back({*known.id, CodeEnding::Kind::kRetired, *known.retired});
    }
    if (!known.id) {
      if (draft.attempts < kMostAttempts) retries_.push_back({std::move(draft.blob), draft.attempts + 1});
    } else if (draft.machine_code && !std::exchange(known.has_machine_code, true)) {
      map_.machine_code.emplace_back(std::move(*draft.machine_code)).compilation = *known.id;
    }
  }
}

model::CodePlace CodeTracker::place_of(uint64_t pc, int32_t compile_id, Nanos time) {
  // In a large program most sampled code gets a sample or two, which say nothing about its instructions.
  constexpr uint32_t kKeptAtOnce = 100;
  constexpr uint32_t kEnoughSamples = 3;
  auto found = find(pc, compile_id);
  const uint32_t samples = found != known_.end() ? ++found->second.samples : 1;
  sampled_count_ += samples == 1 ? 1 : 0;
  const bool is_kept = samples >= kEnoughSamples || sampled_count_ <= kKeptAtOnce;
  if (found == known_.end() || !found->second.id || (is_kept && !found->second.has_machine_code)) {
    auto blob = code_cache_.read_blob(pc);
    const bool is_still_there = blob && blob->compiled && blob->compiled->compile_id == compile_id;
    if (const Known* known = is_still_there ? notice(*blob, time, time) : nullptr) {
      std::vector<Draft> drafts;
      {
        const os::CachedReads cached(vm_.memory());
        drafts.push_back(read(std::move(*blob), *known, is_kept));
      }
      commit(std::move(drafts));
    }
    found = find(pc, compile_id);
  }
  if (found == known_.end() || !found->second.id) return {};
  return {*found->second.id, static_cast<uint32_t>(pc - found->first)};
}

bool CodeTracker::catch_up(Nanos deadline) {
  constexpr size_t kAtOnce = 256;
  while (!waiting_.empty() && os::now() < deadline) {
    std::vector<Draft> drafts;
    for (const os::CachedReads cached(vm_.memory()); !waiting_.empty() && drafts.size() < kAtOnce;
         waiting_.pop_front()) {
      Waiting& next = waiting_.front();
      const auto known = find(next.blob.code.begin, next.blob.compiled->compile_id);
      if (known == known_.end() || (known->second.id && !wanted_)) continue;
      drafts.emplace_back(read(std::move(next.blob), known->second, /*is_sampled=*/false)).attempts =
          next.attempts;
    }
    commit(std::move(drafts));
  }
  const bool is_done = waiting_.empty();
  std::ranges::move(retries_, std::back_inserter(waiting_));
  retries_.clear();
  return is_done;
}

void CodeTracker::count_traps(Nanos time) {
  traps_->read(time, vm_is_new_, map_.traps);
}

void CodeTracker::finish() {
  map_.missed_compilations +=
      std::ranges::count_if(known_, [](const auto& known) { return !known.second.id; });
}

}  // namespace vmscope::hotspot
