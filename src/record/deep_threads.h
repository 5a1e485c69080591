#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/profile.h"
#include "record/agent_link.h"

namespace vmscope::record {

/// Moves a thread whose stack is too deep for perf events to a timer of the agent's, which copies all of it.
///
/// The cut-off samples that gave the thread away are held back. If its next timer sample is as deep, that
/// one stands for their time too, as a late timer's always does. Otherwise they are stored as they are.
class DeepThreads {
 public:
  DeepThreads(const AgentLink& agent, std::vector<model::CpuSample>& out) : agent_(agent), out_(out) {}

  /// Stores the sample, now, later or never.
  void add(const Batch::Sample& raw, const machine::Snapshot& snapshot, bool truncated,
           model::CpuSample sample);
  void thread_ended(uint32_t tid);
  void finish();

  bool any_moved() const { return any_moved_; }

 private:
  struct Moved {
    Nanos since;
    enum class Timer { kAwaited, kWorks, kFailed } timer = Timer::kAwaited;
    std::vector<model::CpuSample> held;
    /// Perf samples since the timer was asked for, in case it never fires.
    std::vector<model::CpuSample> spare;
    Nanos spare_weight{};
  };

  void store_held(Moved& thread);

  const AgentLink& agent_;
  std::vector<model::CpuSample>& out_;
  boost::unordered_flat_map<uint32_t, Moved> moved_;
  bool any_moved_ = false;
};

}  // namespace vmscope::record
