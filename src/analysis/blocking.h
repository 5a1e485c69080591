#pragma once

#include <optional>
#include <vector>

#include "model/profile.h"

namespace vmscope::analysis {

/// A lock that at least one thread wants. Threads are indexes into the dump's.
struct WantedLock {
  enum class Kind : uint8_t { kMonitor, kSynchronizer, kClassInit };
  enum class Owner : uint8_t {
    kThread,    ///< `holder`
    kNone,      ///< The lock records no owner: a read lock, a semaphore, a latch.
    kNotTold,   ///< The dump does not tell the owners of such locks.
    kUnlisted,  ///< It was just released, or is held from JNI or by a thread that the dump lacks.
    kDisputed,  ///< Several threads claim it.
  };

  Kind kind{};
  const model::LockUse* use = nullptr;  ///< The first waiter's, for the object and its type.
  Owner owner{};
  std::optional<uint32_t> holder;
  std::vector<uint32_t> waiters;  ///< By falling `behind`.
  uint32_t behind = 0;            ///< The waiters and all who wait for them, but for a deadlock's members.
};

/// Who blocks whom in one dump, which must outlive this. A thread that waits for a signal (`Object.wait`, a
/// `Condition`, a queue, a future) is not blocked.
///
/// The tree goes from a thread to the locks that it `holds`, and from a lock to its `waiters`. It is a tree
/// once waiters that are `is_deadlocked` are left out, and may be as deep as there are threads.
struct Blocking {
  struct Thread {
    std::optional<uint32_t> wants;  ///< An index into `locks`.
    std::vector<uint32_t> holds;    ///< Likewise, by falling `behind`.
    uint32_t behind = 0;            ///< The sum over `holds`.
    bool is_deadlocked = false;     ///< Is in a cycle, not merely behind one.
  };
  /// The top of a tree: a thread that wants nothing, or else a lock with no known holder.
  struct Root {
    std::optional<uint32_t> thread;
    uint32_t lock = 0;
    uint32_t behind = 0;
  };

  std::vector<Thread> threads;  ///< One for each of the dump's.
  std::vector<WantedLock> locks;
  /// Each member is blocked by the next, and the last by the first.
  std::vector<std::vector<uint32_t>> deadlocks;
  std::vector<Root> roots;  ///< By falling `behind`.

  std::optional<uint32_t> blocked_by(uint32_t thread) const {
    return threads[thread].wants ? locks[*threads[thread].wants].holder : std::nullopt;
  }
};

Blocking find_blocking(const model::Profile& profile, const model::ThreadDump& dump);

}  // namespace vmscope::analysis
