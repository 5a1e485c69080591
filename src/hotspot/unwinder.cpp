#include "hotspot/unwinder.h"

#include "hotspot/stack_walk.h"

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
      wrapper_last_sp_(vm.structs().offset_of({"JavaCallWrapper::_anchor"}) +
                       vm.structs().offset_of({"JavaFrameAnchor::_last_Java_sp"})) {}

std::span<const Unwinder::Result> Unwinder::unwind(std::span<const machine::Snapshot> snapshots) {
  sites_.begin_batch();
  methods_.begin_batch(reclamation_.methods_may_have_gone());
  if (snapshots.empty()) return {};
  if (plain_roots_.size() > kMostRoots) plain_roots_.clear();
  const StackWalk::Context context{sites_,          methods_, frames_, plain_roots_, vm_.feature_version(),
                                   wrapper_last_sp_};

  constexpr int kMostAttempts = 8;
  bool confirmed = false;
  for (int attempt = 0; attempt < kMostAttempts && !confirmed && !vm_.memory().gone(); ++attempt) {
    batch_frames_.clear();
    batch_ends_.clear();
    results_.clear();
    for (const machine::Snapshot& snapshot : snapshots) {
      const Site* top = sites_.find(snapshot.registers.pc(), Arrival::kInterrupted);
      const CodeBlob* code = top != nullptr ? sites_.compiled_code_of(*top) : nullptr;
      const auto compile_id = code != nullptr ? std::optional(code->compiled->compile_id) : std::nullopt;
      StackWalk walk(context, snapshot, batch_frames_);
      const bool truncated = walk.run() == StackWalk::End::kTruncated;
      results_.push_back({.stack_used = walk.stack_used(),
                          .truncated = truncated,
                          .has_java_frames = walk.saw_java(),
                          .compile_id = compile_id});
      batch_ends_.push_back(batch_frames_.size());
    }
    confirmed = sites_.confirm();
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
