#pragma once

#include <random>

#include "hotspot/threads/wall_watcher.h"
#include "record/recorder.h"
#include "record/thread_table.h"

namespace vmscope::record {

/// The `wall` and `lock` events of one recording: it turns looks at all threads into the profile's rows.
class ActivityRecorder {
 public:
  ActivityRecorder(const hotspot::Vm& vm, hotspot::Unwinder& unwinder, os::ThreadIds& ids,
                   ThreadTable& threads, model::Profile& profile, const Settings& settings, Nanos start);

  /// By os::now().
  Nanos next_look() const { return next_look_; }
  /// A thread that is found in Java code is given the stack of its latest CPU sample there.
  void note_sample(const model::CpuSample& sample);
  /// Does nothing before `next_look`. Throws Error if the JVM's layout is not understood.
  void look();
  /// Moves waits that still go on to the profile, as far as they have come.
  void flush();

 private:
  struct Known {
    model::WallChange row;
    model::StackId running_stack{};
    std::optional<model::LockWait> wait;
    uint32_t last_look = 0;
  };

  void add_wall_rows(std::span<const hotspot::WallWatcher::Thread> threads, Nanos time);
  void add_waits(Nanos time);
  void store_wait(Known& known, Nanos time);

  const hotspot::Vm& vm_;
  hotspot::Unwinder& unwinder_;
  os::ThreadIds& ids_;
  ThreadTable& threads_;
  model::Profile& profile_;
  Nanos interval_, start_, next_look_;
  hotspot::JavaThreads list_;
  std::optional<hotspot::WallWatcher> watcher_;
  std::span<const hotspot::WallWatcher::Thread> seen_;
  std::vector<model::ThreadId> seen_ids_;
  boost::unordered_flat_map<model::ThreadId, Known> known_;
  uint32_t look_count_ = 0;
  std::minstd_rand random_;
};

}  // namespace vmscope::record
