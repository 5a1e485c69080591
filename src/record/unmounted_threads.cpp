#include "record/unmounted_threads.h"

#include <thread>

#include "hotspot/perf_data.h"

namespace vmscope::record {
namespace {

using namespace model;
using namespace std::chrono_literals;

/// Our stack of a virtual thread may end where its frames in the heap begin. The JVM's goes on there, and
/// leaves out hidden frames.
StackId completed(StackId ours, StackId theirs, Profile& profile) {
  const Frames& frames = profile.frames;
  Stacks& stacks = profile.stacks;
  const std::vector<FrameId> own = stacks.root_first(ours);
  if (own.size() < 2 || frames.name(own[0]) != marker::kContinuation) return ours;
  for (size_t i = own.size() - 1; i > 0; --i) {
    const bool is_next = theirs != Stacks::kEmpty &&
                         frames.name(stacks.leaf(theirs)) == frames.name(own[i]) &&
                         frames[stacks.leaf(theirs)].line == frames[own[i]].line;
    if (is_next) theirs = stacks.parent(theirs);
    if (!is_next && i == 1) return ours;
  }
  for (size_t i = 1; i < own.size(); ++i) theirs = stacks.intern(theirs, own[i]);
  return theirs;
}

/// The JVM names objects by hash codes, and we by addresses. Where a thread holds or wants just one lock, of
/// one class, in both dumps, that is the same one.
void match_locks(const DumpedThread& theirs, const DumpedThread& ours,
                 boost::unordered_flat_map<uint64_t, uint64_t>& addresses) {
  for (const auto kind : {LockUse::Kind::kLocked, LockUse::Kind::kEntering, LockUse::Kind::kParkedOn}) {
    std::array<std::vector<LockUse>, 2> uses = {theirs.locks, ours.locks};
    for (auto& list : uses) std::erase_if(list, [&](const LockUse& use) { return use.kind != kind; });
    const auto is_alike = [](const LockUse& a, const LockUse& b) {
      return a.type.starts_with(b.type) || b.type.starts_with(a.type);
    };
    if (uses[0].size() != 1 || !std::ranges::equal(uses[0], uses[1], is_alike)) continue;
    if (uses[0][0].object != 0) addresses[uses[0][0].object] = uses[1][0].object;
  }
}

boost::unordered_flat_map<uint64_t, size_t> places_by_id(const ThreadDump& dump) {
  boost::unordered_flat_map<uint64_t, size_t> places;
  for (size_t i = 0; i < dump.threads.size(); ++i) {
    if (const auto id = dump.threads[i].java_id) places[*id] = i;
  }
  return places;
}

}  // namespace

std::optional<std::string> reason_not_to_ask(const hotspot::Vm& vm) {
  const auto safepoint = vm.local_symbol("_ZN20SafepointSynchronize6_stateE");
  for (int looks = 0; safepoint && vm.memory().read<int32_t>(*safepoint) != 0;
       std::this_thread::sleep_for(10ms)) {
    if (++looks > 20) return "the JVM is in a long pause, or cannot reach one";
  }
  constexpr int64_t kLeastFree = 8 << 20;
  const auto counters =
      hotspot::PerfData::read(vm.process(), vm.process().mappings().value_or(std::vector<os::Mapping>()));
  const auto used = counters.number("sun.gc.generation.1.space.0.used");
  const auto capacity = counters.number("sun.gc.generation.1.maxCapacity");
  if (!used || !capacity) return "it is not known how full the heap is";
  if (*capacity - *used < std::max(kLeastFree, *capacity / 4)) return "the heap is nearly full";
  return std::nullopt;
}

void add_unmounted_threads(ThreadDump theirs, ThreadDump& ours, Profile& profile) {
  constexpr uint64_t kNoAddress = uint64_t{1} << 62;
  const auto places = places_by_id(ours);
  boost::unordered_flat_map<uint64_t, uint64_t> addresses;
  for (const DumpedThread& thread : theirs.threads) {
    const auto place = places.find(thread.java_id.value_or(0));
    if (place != places.end() && ours.threads[place->second].state != ThreadState::kRunning)
      match_locks(thread, ours.threads[place->second], addresses);
  }
  for (DumpedThread& thread : theirs.threads) {
    if (!thread.is_virtual) continue;
    for (LockUse& use : thread.locks) {
      const auto address = addresses.find(use.object);
      // The JVM does not tell the owner of what a thread is parked on, so such a lock must stay unknown.
      const bool is_unknown = use.object == 0 || use.kind == LockUse::Kind::kParkedOn;
      use.object = address != addresses.end() ? address->second : is_unknown ? 0 : use.object | kNoAddress;
    }
    thread.carrier.reset();
    const auto place = places.find(thread.java_id.value_or(0));
    if (place == places.end()) {
      ours.threads.push_back(std::move(thread));
      continue;
    }
    DumpedThread& known = ours.threads[place->second];
    if (known.name.empty()) known.name = thread.name;
    if (known.carrier) {
      if (known.stack == Stacks::kEmpty) known.stack = thread.stack;
      if (known.state != ThreadState::kRunning) known.stack = completed(known.stack, thread.stack, profile);
      continue;
    }
    // We know of it only as the holder of these locks.
    for (const LockUse& use : known.locks) {
      if (std::ranges::count(thread.locks, use.object, &LockUse::object) == 0) thread.locks.push_back(use);
    }
    known = std::move(thread);
  }
}

void keep_only_steady_locks(ThreadDump& first, const ThreadDump& second) {
  const auto places = places_by_id(second);
  for (DumpedThread& thread : first.threads) {
    const auto place = places.find(thread.java_id.value_or(0));
    const DumpedThread* later = place != places.end() ? &second.threads[place->second] : nullptr;
    if (later != nullptr && later->stack == thread.stack && later->locks == thread.locks) continue;
    for (LockUse& use : thread.locks) use.object = 0;
  }
}

}  // namespace vmscope::record
