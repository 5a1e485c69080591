#pragma once

#include "formats/recording/writer.h"
#include "hotspot/threads/virtual_threads.h"
#include "record/activity_recorder.h"
#include "record/copy_size.h"
#include "record/deep_threads.h"
#include "record/jit_recorder.h"
#include "record/perf_engine.h"
#include "record/recorder.h"
#include "record/recording_files.h"
#include "record/thread_table.h"

namespace vmscope::record {

/// The recording of one JVM: it drains the engines, has the snapshots unwound, and writes the file.
/// Any member may throw Error. Destroying it stops the sampling.
class Session {
 public:
  struct Target {
    hotspot::Jvm jvm;
    std::unique_ptr<hotspot::Vm> vm;   ///< May be null: it is then opened here.
    std::unique_ptr<AgentLink> agent;  ///< Null for perf events alone.
    std::vector<std::string> notes;
    bool is_starting = false;
  };

  /// Without `files`, the samples stay in the profile.
  Session(Target target, const Settings& settings, RecordingFiles* files, const Observer& observer);

  pid_t pid() const { return vm_->process().pid(); }

  /// `step` should be called when one of these is readable, and at `next_step`.
  void add_wake_fds(std::vector<int>& fds) const;
  Nanos next_step() const { return next_step_; }

  /// Takes in what has been captured. False when the JVM is ending or the duration has passed.
  bool step();
  /// Takes in the rest, lets go of the JVM and completes the file.
  model::Profile finish();

 private:
  void start_engines(const Settings& settings);
  std::optional<Nanos> process_cpu(bool must_be_fresh);
  bool drain(bool last);
  void store(std::span<const hotspot::Unwinder::Result> results);
  void look_at_threads();
  void add_dump();
  void name_runtime();
  void flush();
  void note(const std::string& sentence);
  const Progress& progress();

  const Observer& observer_;
  model::Profile profile_;
  Progress progress_;
  hotspot::Jvm jvm_;
  std::unique_ptr<AgentLink> agent_;
  std::unique_ptr<hotspot::Vm> vm_;
  os::ThreadIds thread_ids_;
  hotspot::Unwinder unwinder_;
  hotspot::VirtualThreads virtual_threads_;
  ThreadTable threads_;
  std::optional<PerfEngine> perf_;
  CopySize copy_size_;
  std::optional<DeepThreads> deep_threads_;
  std::optional<JitRecorder> jit_;
  std::optional<ActivityRecorder> activity_;
  bool takes_dumps_ = false;
  std::optional<formats::RecordingWriter> writer_;

  Batch batch_;
  std::optional<Nanos> latest_cpu_;
  Nanos next_cpu_reading_{};
  uint64_t not_unwound_ = 0;
  uint64_t written_samples_ = 0;
  Nanos start_{}, cpu_at_start_{}, end_ = Nanos::max(), next_step_{}, next_flush_{};
};

}  // namespace vmscope::record
