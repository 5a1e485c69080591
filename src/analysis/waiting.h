#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/event_stacks.h"
#include "analysis/threads.h"

// What the `wall` and `lock` events come to.
namespace vmscope::analysis {

/// The time between two looks at all threads. Nothing if neither event was recorded.
inline std::optional<Nanos> look_interval(const model::ThreadActivity& activity) {
  return activity.wall_interval ? activity.wall_interval : activity.lock_interval;
}

/// Indexed by model::ThreadState.
using StateTimes = std::array<Nanos, model::index(model::kLastThreadState) + 1>;

/// Time at one StackPlace, whatever the line.
struct PlaceTime {
  Nanos time{};
  std::optional<model::FunctionId> function;  ///< Nothing if the stack is unknown.
  uint32_t line = 0;                          ///< 0 if it is unknown, or not always the same.
  std::optional<model::FunctionId> callee;    ///< Nothing if there is none, or not always the same.
  model::ThreadState state{};                 ///< Only for wall time.
  /// Only for locks: the thread's name, or its pool's pattern. Nothing for an unknown holder.
  std::optional<std::string> thread;
};

/// A pool's idle threads, or its others. A thread is idle if it was only ever seen in one wait, and that was
/// not for a lock.
struct WallGroup {
  ThreadGroup pool;
  bool is_idle = false;
  Nanos time{};
  /// Running, in native code, or waiting for a lock: not merely waiting for work.
  Nanos engaged{};
  StateTimes states{};
  std::vector<PlaceTime> waits;  ///< The time that was not running, falling.
};

/// Those that are not idle come first, by falling engaged time. The idle ones follow by falling time.
std::vector<WallGroup> wall_groups(const model::Profile& profile);

struct LockTime {
  LockClass lock;
  Nanos waited{};
  size_t waiter_count = 0;
  std::vector<PlaceTime> waiters, holders;  ///< Each sums to `waited`, and is by falling time.
};

/// By falling time.
std::vector<LockTime> lock_times(const model::Profile& profile);

}  // namespace vmscope::analysis
