#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/thread_state.h"
#include "os/clock.h"

// Times count from the start of the profile.
namespace vmscope::model {

/// The `wall` event. Every thread is looked at once in each interval, but a row is stored only for a change.
/// It holds until the thread's next row, or else the end of the profile. A thread's rows are in order.
struct WallChange {
  Nanos time{};
  ThreadId thread{};
  std::optional<ThreadState> state;  ///< Nothing if the thread has ended.
  StackId stack{};

  bool operator==(const WallChange&) const = default;
};

/// The `lock` event: a stretch of time in which a thread was found waiting for a lock, and its holder doing
/// one thing. Like a CPU sample, it is an estimate; sum the durations.
struct LockWait {
  Nanos time{};
  Nanos duration{};
  ThreadId thread{};
  StackId stack{};
  FunctionId lock{};  ///< Its name is the lock's class.
  bool is_monitor = false;
  /// Nothing for a lock that records no owner, or that was changing hands.
  std::optional<ThreadId> holder;
  StackId holder_stack{};

  bool operator==(const LockWait&) const = default;
};

/// The `thread` event.
struct ThreadEvent {
  /// The numbers are stored in recordings.
  enum class Kind : uint8_t { kStart = 0, kEnd = 1, kRename = 2 };

  Nanos time{};
  ThreadId thread{};
  Kind kind{};
  std::string name;  ///< From then on; empty for kEnd.

  bool operator==(const ThreadEvent&) const = default;
};

/// Lists only grow.
struct ThreadActivity {
  /// Nothing for an event that was not recorded.
  std::optional<Nanos> wall_interval, lock_interval;
  bool has_thread_events = false;

  std::vector<WallChange> wall;
  std::vector<LockWait> lock_waits;
  std::vector<ThreadEvent> events;

  bool operator==(const ThreadActivity&) const = default;
};

}  // namespace vmscope::model
