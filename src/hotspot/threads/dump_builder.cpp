#include "hotspot/threads/dump_builder.h"

namespace vmscope::hotspot {
namespace {

using namespace model;
using UseKind = LockUse::Kind;

class DumpBuilder {
 public:
  DumpBuilder(std::vector<std::optional<ThreadReading>> readings, Profile& profile)
      : readings_(std::move(readings)), profile_(profile) {}

  ThreadDump build() {
    tell_epochs_apart();
    std::vector<uint32_t> places(readings_.size());
    for (size_t i = 0; i < readings_.size(); ++i) {
      places[i] = static_cast<uint32_t>(dump_.threads.size());
      if (auto& reading = readings_[i]) add(*reading);
    }
    for (size_t i = 0; i < readings_.size(); ++i) {
      const auto& reading = readings_[i];
      if (!reading || !reading->wish) continue;
      const ThreadReading::Wish& wish = *reading->wish;
      std::optional<uint32_t> holder;
      if (wish.holder && readings_[*wish.holder]) {
        // A monitor that a carrier owns is its virtual thread's.
        holder = places[*wish.holder] + (readings_[*wish.holder]->mounted && wish.monitor != 0 ? 1 : 0);
      } else if (wish.virtual_holder) {
        holder = place_of_virtual(*wish.virtual_holder);
      }
      connect(places[i] + (reading->mounted ? 1 : 0), wish, holder);
    }
    drop_other_claims();
    return std::move(dump_);
  }

 private:
  /// After a collection another object may have an address, so each epoch marks its own in the lowest bits.
  void tell_epochs_apart() {
    constexpr uint64_t kAlignment = 8;
    std::optional<uint64_t> first;
    for (auto& reading : readings_) {
      if (!reading) continue;
      if (!first) first = reading->epoch;
      for (LockUse& use : reading->thread.locks)
        use.object |= use.object != 0 ? (reading->epoch - *first) % kAlignment : 0;
    }
  }

  void add(ThreadReading& reading) {
    const auto carrier = static_cast<uint32_t>(dump_.threads.size());
    dump_.threads.push_back(std::move(reading.thread));
    if (!reading.mounted) return;
    DumpedThread& mounted = dump_.threads.emplace_back(*reading.mounted);
    mounted.carrier = carrier;
    by_java_id_[mounted.java_id.value_or(0)] = carrier + 1;
    part(dump_.threads[carrier], mounted);
  }

  /// The virtual thread's frames are the newer ones, down to where it was mounted or its frames in the heap
  /// begin.
  void part(DumpedThread& carrier, DumpedThread& mounted) {
    std::vector<FrameId> own;
    StackId rest = carrier.stack;
    bool was_found = false;
    for (; rest != Stacks::kEmpty && !was_found; rest = profile_.stacks.parent(rest)) {
      own.push_back(profile_.stacks.leaf(rest));
      const std::string& name = profile_.frames.name(own.back());
      was_found = name == marker::kContinuation || name == kMountingMethod;
    }
    // It is being mounted or unmounted: its frames are in the heap.
    const StackId in_heap =
        profile_.stacks.intern(Stacks::kEmpty, profile_.frames.intern_marker(marker::kContinuation));
    mounted.stack = was_found ? profile_.stacks.intern(own) : in_heap;
    mounted.state = std::exchange(carrier.state, ThreadState::kRunning);
    mounted.has_timeout = std::exchange(carrier.has_timeout, false);
    if (!was_found) return mounted.locks.swap(carrier.locks);
    carrier.stack = rest;
    for (LockUse& use : std::exchange(carrier.locks, {})) {
      const bool is_carriers = use.frame >= own.size();
      if (is_carriers) use.frame -= static_cast<uint32_t>(own.size());
      (is_carriers ? carrier : mounted).locks.push_back(std::move(use));
    }
  }

  uint32_t place_of_virtual(const DumpedThread& thread) {
    const auto [place, is_new] = by_java_id_.try_emplace(thread.java_id.value_or(0), dump_.threads.size());
    if (is_new) dump_.threads.push_back(thread);
    return place->second;
  }

  /// Under a concurrent collector two locks may have been read at one address, and one at two.
  uint64_t identity_of(const ThreadReading::Wish& wish, uint64_t address, std::optional<uint32_t> holder) {
    const auto key = wish.monitor != 0 ? std::pair(wish.monitor, 0U)
                                       : std::pair(address, holder.value_or(UINT32_MAX - 1) + 1);
    const auto [known, is_new] = identities_.try_emplace(key, address);
    while (is_new && !taken_.insert(known->second).second) known->second += uint64_t{1} << 48;
    return known->second;
  }

  /// What other threads held at that address when they were read is another lock, or has changed hands.
  void drop_other_claims() {
    for (uint32_t i = 0; i < dump_.threads.size(); ++i) {
      std::vector<LockUse>& locks = dump_.threads[i].locks;
      const bool is_in_wait =
          !locks.empty() && (locks[0].kind == UseKind::kWaitingOn || locks[0].kind == UseKind::kRelocking);
      for (LockUse& use : locks) {
        const auto holder = connected_.find(use.object);
        const bool has_given_up = is_in_wait && use.object == locks[0].object;
        if (use.kind == UseKind::kLocked && holder != connected_.end() && holder->second != i &&
            !has_given_up)
          use.object = 0;
      }
    }
  }

  /// The lock itself has the last word on its holder: the frames of a running thread do not list all its
  /// monitors, and the holder may have been read in another epoch.
  void connect(uint32_t waiter, const ThreadReading::Wish& wish, std::optional<uint32_t> holder) {
    if (dump_.threads[waiter].locks.empty()) return;
    LockUse& wanted = dump_.threads[waiter].locks[0];
    const uint64_t own_address = wanted.object;
    wanted.object = identity_of(wish, own_address, holder);
    for (LockUse& use : dump_.threads[waiter].locks)
      use.object = use.object == own_address ? wanted.object : use.object;
    if (!holder || holder == waiter || !connected_.emplace(wanted.object, *holder).second) return;

    const LockUse claim{wish.monitor != 0 ? UseKind::kLocked : UseKind::kOwned, 0, wanted.object,
                        wanted.type};
    std::vector<LockUse>& held = dump_.threads[*holder].locks;
    const auto is_about_it = [&](const LockUse& use) { return use.object == claim.object; };
    if (std::ranges::any_of(held, is_about_it)) return;
    const auto from_other_epoch = std::ranges::find_if(held, [&](const LockUse& use) {
      return use.kind == claim.kind && use.type == claim.type && (use.object ^ claim.object) % 8 != 0 &&
             !connected_.contains(use.object);
    });
    if (from_other_epoch != held.end()) {
      from_other_epoch->object = claim.object;
    } else {
      const bool waits = !held.empty() && held[0].kind != UseKind::kLocked &&
                         held[0].kind != UseKind::kOwned && held[0].kind != UseKind::kEliminated;
      held.insert(claim.kind == UseKind::kOwned ? held.end() : held.begin() + (waits ? 1 : 0), claim);
    }
  }

  std::vector<std::optional<ThreadReading>> readings_;
  Profile& profile_;
  ThreadDump dump_{.is_atomic = false, .locks = ThreadDump::Locks::kAll};
  boost::unordered_flat_map<uint64_t, uint32_t> by_java_id_;
  boost::unordered_flat_map<std::pair<uint64_t, uint32_t>, uint64_t> identities_;
  boost::unordered_flat_set<uint64_t> taken_;
  boost::unordered_flat_map<uint64_t, uint32_t> connected_;  // The holder of each wanted lock.
};

}  // namespace

ThreadDump build_dump(std::vector<std::optional<ThreadReading>> readings, Profile& profile) {
  return DumpBuilder(std::move(readings), profile).build();
}

}  // namespace vmscope::hotspot
