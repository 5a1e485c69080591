#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/thread_state.h"
#include "os/clock.h"

namespace vmscope::model {

/// What one thread has to do with one lock.
struct LockUse {
  /// With jstack's words for each. The numbers are stored in recordings.
  enum class Kind : uint8_t {
    kLocked = 0,  ///< `locked`. A monitor that the thread is also kWaitingOn or kRelocking has been given up.
    kEntering = 1,    ///< `waiting to lock`
    kWaitingOn = 2,   ///< `waiting on`
    kRelocking = 3,   ///< `waiting to re-lock in wait()`
    kParkedOn = 4,    ///< `parking to wait for`
    kOwned = 5,       ///< Under `Locked ownable synchronizers`; `frame` means nothing.
    kEliminated = 6,  ///< `eliminated`: the JIT has proved that no other thread can want it.
    kClassInit = 7,   ///< `waiting on the Class initialization monitor for` the class that `type` names.
  };
  static constexpr Kind kLastKind = Kind::kClassInit;

  Kind kind{};
  uint32_t frame = 0;   ///< 0 is the newest of the thread's frames.
  uint64_t object = 0;  ///< Tells objects apart within one dump; 0 if unknown.
  std::string type;     ///< `java.lang.Object`, `java.lang.Class for com.example.Cache`; empty if unknown.

  bool operator==(const LockUse&) const = default;
};

/// The text in it comes from the target: it may be any bytes.
struct DumpedThread {
  std::string name;
  std::optional<uint64_t> java_id;  ///< `Thread.threadId()`
  std::optional<uint32_t> os_id;
  std::optional<uint32_t> priority;
  bool is_java = true;  ///< Otherwise it is the VM's own, and has neither state nor Java frames.
  bool is_daemon = false;
  bool is_virtual = false;
  /// Of a mounted virtual thread: an index into the dump's threads. It is pinned if it is not running.
  std::optional<uint32_t> carrier;
  ThreadState state{};
  bool has_timeout = false;  ///< For kWaiting and kParked.
  std::optional<Nanos> cpu;  ///< Since the thread started.
  StackId stack{};
  std::vector<LockUse> locks;  ///< In jstack's order.

  bool operator==(const DumpedThread&) const = default;
};

/// All threads of a process at about one moment.
struct ThreadDump {
  /// How much a dump tells of who holds what. The numbers are stored in recordings.
  enum class Locks : uint8_t {
    kNone = 0,
    kMonitors = 1,  ///< The owners of `java.util.concurrent` locks are missing, as from jstack without -l.
    kAll = 2,       ///< At least of each such lock that a thread waits for.
  };

  std::optional<Nanos> time;  ///< Since the start of the profile.
  /// False if the threads were read one after the other, while the JVM ran. A cycle of waiting threads is
  /// then in the dump only if a second reading has confirmed it.
  bool is_atomic = true;
  Locks locks{};
  std::vector<DumpedThread> threads;

  bool operator==(const ThreadDump&) const = default;
};

}  // namespace vmscope::model
