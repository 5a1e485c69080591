#pragma once

#include "hotspot/code/code_tracker.h"
#include "record/batch.h"
#include "record/recompilation.h"
#include "record/recorder.h"

namespace vmscope::record {

/// The `jit` event of one recording: it paces the code tracker, and gives it the agent's notices.
/// On a JVM whose layout the tracker does not understand, it says so and does nothing.
class JitRecorder {
 public:
  struct Context {
    const hotspot::Jvm& jvm;
    const hotspot::Vm& vm;
    hotspot::Unwinder& unwinder;
    model::Profile& profile;
    const AgentLink* agent;
    Nanos start;  ///< Of the profile, by os::now().
    std::function<void(const std::string&)> note;
  };

  JitRecorder(Context context, const Settings& settings);
  JitRecorder(const JitRecorder&) = delete;
  ~JitRecorder() { context_.unwinder.use_history({}); }

  /// In each step: this, then the unwinder, `place_of` for its results, and `after_unwinding`.
  void before_unwinding(const Batch& batch, bool last);
  model::CodePlace place_of(const machine::Snapshot& snapshot, const hotspot::Unwinder::Result& result,
                            Nanos time);
  void after_unwinding(bool last);

  /// Whether the next step should come at once.
  bool is_behind() const { return is_behind_; }

 private:
  bool has_notices() const;
  hotspot::CodePast past_of(const hotspot::CodeBlob& blob);
  bool is_ready();
  void take(std::span<const Batch::CodeNotice> notices);

  Context context_;
  hotspot::CodeTracker tracker_;
  std::optional<Recompilation> recompilation_;
  std::vector<Batch::CodeNotice> early_notices_;
  bool is_ready_ = false;
  bool has_failed_ = false;
  bool is_jit_off_ = false;
  bool is_behind_ = false;
  bool traps_are_due_ = false;
  Nanos next_survey_{}, survey_cost_{};
};

}  // namespace vmscope::record
