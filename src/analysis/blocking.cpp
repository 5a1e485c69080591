#include "analysis/blocking.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <utility>

#include "model/jstack_words.h"

namespace vmscope::analysis {
namespace {

using model::DumpedThread;
using model::LockUse;
using model::ThreadState;
using Locks = model::ThreadDump::Locks;
using Owner = WantedLock::Owner;
using enum LockUse::Kind;

constexpr std::string_view kInitializer = ".<clinit>";

const LockUse* first_use(const DumpedThread& thread, LockUse::Kind kind) {
  const auto use = std::ranges::find(thread.locks, kind, &LockUse::kind);
  return use != thread.locks.end() ? &*use : nullptr;
}

bool is_in_object_wait(const model::Profile& profile, const DumpedThread& thread) {
  return thread.state == ThreadState::kWaiting ||
         (thread.stack != model::Stacks::kEmpty &&
          model::jstack::is_object_wait(profile.frames.name(profile.stacks.leaf(thread.stack))));
}

/// The monitor that a thread does not hold, even if it is listed as `locked`.
const LockUse* awaited_monitor(const model::Profile& profile, const DumpedThread& thread) {
  if (const LockUse* use = first_use(thread, kEntering)) return use;
  for (const LockUse::Kind kind : {kRelocking, kWaitingOn}) {
    if (const LockUse* use = first_use(thread, kind); use != nullptr && use->object != 0) return use;
  }
  // The JVM cannot name the object if `wait` is compiled. It is nearly always the one locked last.
  return is_in_object_wait(profile, thread) ? first_use(thread, kLocked) : nullptr;
}

bool never_has_owner(std::string_view type) {
  return type.starts_with("java.util.concurrent.Semaphore$") ||
         type.starts_with("java.util.concurrent.CountDownLatch$") ||
         type == "java.util.concurrent.locks.StampedLock";
}

/// As opposed to a condition, a queue, a future or a pool. `Sync` is the customary name for a lock's state.
bool is_lock(std::string_view type) {
  return type.ends_with("Sync") || never_has_owner(type);
}

class Finder {
 public:
  Finder(const model::Profile& profile, const model::ThreadDump& dump) : profile_(profile), dump_(dump) {
    result_.threads.resize(dump.threads.size());
  }

  Blocking find() && {
    for (uint32_t i = 0; i < dump_.threads.size(); ++i) add_claims(i);
    for (uint32_t i = 0; i < dump_.threads.size(); ++i) add_wait(i);
    count_behind();
    list_deadlocks();
    list_roots();
    return std::move(result_);
  }

 private:
  /// Nothing if several threads claim the lock.
  using Claim = std::optional<uint32_t>;
  /// An object's monitor is another lock than the synchronizer that the object may be.
  using LockKey = std::pair<WantedLock::Kind, uint64_t>;

  void claim(LockKey key, uint32_t thread) {
    if (Claim& claimant = claims_.try_emplace(key, thread).first->second; claimant != thread)
      claimant.reset();
  }

  static LockKey class_key(std::string_view name) {
    return {WantedLock::Kind::kClassInit, std::hash<std::string_view>()(name)};
  }

  void add_claims(uint32_t index) {
    const DumpedThread& thread = dump_.threads[index];
    const LockUse* awaited = awaited_monitor(profile_, thread);
    for (const LockUse& use : thread.locks) {
      if (use.object == 0) continue;
      if (use.kind == kOwned) claim({WantedLock::Kind::kSynchronizer, use.object}, index);
      if (use.kind == kLocked && (awaited == nullptr || awaited->object != use.object))
        claim({WantedLock::Kind::kMonitor, use.object}, index);
    }
  }

  /// This walks every stack, so it is left until a thread waits for a class.
  void add_class_claims() {
    if (std::exchange(has_class_claims_, true)) return;
    for (uint32_t i = 0; i < dump_.threads.size(); ++i) {
      for (const model::FrameId frame : profile_.stacks.root_first(dump_.threads[i].stack)) {
        const std::string_view name = profile_.frames.name(frame);
        if (name.ends_with(kInitializer))
          claim(class_key(name.substr(0, name.size() - kInitializer.size())), i);
      }
    }
  }

  void add_wait(uint32_t index) {
    const DumpedThread& thread = dump_.threads[index];
    const LockUse* monitor = awaited_monitor(profile_, thread);
    if (monitor != nullptr && (thread.state == ThreadState::kBlocked || monitor->kind == kEntering)) {
      want({WantedLock::Kind::kMonitor, monitor->object}, *monitor, index);
    } else if (const LockUse* initializing = first_use(thread, kClassInit)) {
      add_class_claims();
      want(class_key(initializing->type), *initializing, index);
    } else if (const LockUse* blocker = first_use(thread, kParkedOn)) {
      const LockKey key{WantedLock::Kind::kSynchronizer, blocker->object};
      if (claims_.contains(key) || is_lock(blocker->type)) want(key, *blocker, index);
    }
  }

  void want(LockKey key, const LockUse& use, uint32_t waiter) {
    // Unknown objects are not known to be the same.
    const auto [position, is_new] = positions_.try_emplace(key, result_.locks.size());
    if (is_new || key.second == 0) {
      position->second = result_.locks.size();
      WantedLock& lock = result_.locks.emplace_back(WantedLock{.kind = key.first, .use = &use});
      if (const auto claim = claims_.find(key); claim != claims_.end()) {
        lock.holder = claim->second;
        lock.owner = lock.holder ? Owner::kThread : Owner::kDisputed;
        if (lock.holder) result_.threads[*lock.holder].holds.push_back(position->second);
      } else {
        lock.owner = why_unclaimed(lock);
      }
    }
    result_.threads[waiter].wants = position->second;
    result_.locks[position->second].waiters.push_back(waiter);
  }

  Owner why_unclaimed(const WantedLock& lock) const {
    if (lock.kind != WantedLock::Kind::kSynchronizer)
      return dump_.locks == Locks::kNone ? Owner::kNotTold : Owner::kUnlisted;
    if (never_has_owner(lock.use->type)) return Owner::kNone;
    if (dump_.locks != Locks::kAll) return Owner::kNotTold;
    return lock.use->type.starts_with("java.util.concurrent.locks.ReentrantLock$") ? Owner::kUnlisted
                                                                                   : Owner::kNone;
  }

  /// Sums from the leaves up. The threads that this never reaches are those in cycles.
  void count_behind() {
    std::vector<uint32_t> uncounted(result_.threads.size());
    for (const WantedLock& lock : result_.locks) {
      if (lock.holder) uncounted[*lock.holder] += lock.waiters.size();
    }
    std::vector<uint32_t> ready;
    for (uint32_t i = 0; i < uncounted.size(); ++i) {
      if (uncounted[i] == 0) ready.push_back(i);
    }
    while (!ready.empty()) {
      const Blocking::Thread& thread = result_.threads[ready.back()];
      ready.pop_back();
      if (!thread.wants) continue;
      WantedLock& lock = result_.locks[*thread.wants];
      lock.behind += thread.behind + 1;
      if (!lock.holder) continue;
      result_.threads[*lock.holder].behind += thread.behind + 1;
      if (--uncounted[*lock.holder] == 0) ready.push_back(*lock.holder);
    }
    for (uint32_t i = 0; i < uncounted.size(); ++i) result_.threads[i].is_deadlocked = uncounted[i] > 0;

    for (WantedLock& lock : result_.locks)
      std::ranges::stable_sort(lock.waiters, std::greater(),
                               [&](uint32_t i) { return result_.threads[i].behind; });
    for (Blocking::Thread& thread : result_.threads)
      std::ranges::stable_sort(thread.holds, std::greater(),
                               [&](uint32_t i) { return result_.locks[i].behind; });
  }

  void list_deadlocks() {
    std::vector<bool> listed(result_.threads.size());
    for (uint32_t first = 0; first < listed.size(); ++first) {
      if (!result_.threads[first].is_deadlocked || listed[first]) continue;
      std::vector<uint32_t>& cycle = result_.deadlocks.emplace_back();
      for (uint32_t member = first; !listed[member]; member = *result_.blocked_by(member)) {
        listed[member] = true;
        cycle.push_back(member);
      }
    }
  }

  void list_roots() {
    for (uint32_t i = 0; i < result_.threads.size(); ++i) {
      const Blocking::Thread& thread = result_.threads[i];
      if (!thread.wants && thread.behind > 0) result_.roots.push_back({.thread = i, .behind = thread.behind});
    }
    for (uint32_t i = 0; i < result_.locks.size(); ++i) {
      if (!result_.locks[i].holder) result_.roots.push_back({.lock = i, .behind = result_.locks[i].behind});
    }
    std::ranges::stable_sort(result_.roots, std::greater(), &Blocking::Root::behind);
  }

  const model::Profile& profile_;
  const model::ThreadDump& dump_;
  boost::unordered_flat_map<LockKey, Claim> claims_;
  boost::unordered_flat_map<LockKey, uint32_t> positions_;
  bool has_class_claims_ = false;
  Blocking result_;
};

}  // namespace

Blocking find_blocking(const model::Profile& profile, const model::ThreadDump& dump) {
  return Finder(profile, dump).find();
}

}  // namespace vmscope::analysis
