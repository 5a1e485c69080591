#include "hotspot/threads/wall_watcher.h"

namespace vmscope::hotspot {
namespace {

using model::ThreadState;
using Place = ThreadHeader::Place;

size_t hash_of(const machine::Snapshot& snapshot) {
  const auto bytes = snapshot.stack.bytes;
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}) ^
         snapshot.registers.pc();
}

}  // namespace

/// From the JavaThread and the newest frame, which can be read during a collection too.
void WallWatcher::classify(Thread& thread, const Monitors& monitors) const {
  const ThreadHeader& header = thread.header;
  const bool has_frames = thread.stack && thread.stack != model::Stacks::kEmpty;
  const std::string_view top =
      has_frames ? profile_.frames.name(profile_.stacks.leaf(*thread.stack)) : std::string_view();
  if (header.awaited_monitor != 0) {
    // Whoever notifies it holds the monitor, and changes only its Thread object.
    const bool may_be_notified = monitors.is_owned(header.awaited_monitor) && objects_.heap().epoch();
    const auto object =
        may_be_notified ? objects_.describe(objects_.heap().root_at(header.object)) : std::nullopt;
    thread.state =
        object && object->state == ThreadState::kBlocked ? ThreadState::kBlocked : ThreadState::kWaiting;
    return;
  }
  // The Reference Handler rests here, on a lock of the JVM's own, and would seem to run all the time.
  if (top == "java.lang.ref.Reference.waitForReferencePendingList") {
    thread.state = ThreadState::kWaiting;
    return;
  }
  thread.state = header.entered_monitor != 0                 ? ThreadState::kBlocked
                 : header.place == Place::kJava              ? ThreadState::kRunning
                 : header.sp == 0                            ? ThreadState::kUnknown
                 : top.ends_with(".Unsafe.park")             ? ThreadState::kParked
                 : top.starts_with("java.lang.Thread.sleep") ? ThreadState::kSleeping
                 : header.place == Place::kNative            ? ThreadState::kNative
                                                             : ThreadState::kRunning;
}

/// Brings these threads' stacks up to date with their headers. Returns those that have moved on meanwhile.
std::vector<size_t> WallWatcher::refresh(std::span<const size_t> numbers, bool is_last) {
  constexpr uint64_t kCallerRoom = 1024;  // For the JavaCallWrapper above the first Java frame.
  std::vector<uint64_t> addresses, java_ends;
  for (const size_t number : numbers) {
    addresses.push_back(threads_[number].header.address);
    java_ends.push_back(threads_[number].java_end);
  }
  const std::vector<ThreadHeader> headers = list_.headers(addresses);
  StackCopies copies(vm_);
  const StackCopies::Snapshots snapshots = copies.at_anchors(headers, java_ends);

  std::vector<size_t> changed;
  std::vector<machine::Snapshot> to_unwind;
  addresses.clear();
  for (size_t i = 0; i < numbers.size(); ++i) {
    Thread& thread = threads_[numbers[i]];
    const size_t hash = snapshots[i] ? hash_of(*snapshots[i]) : 0;
    if (snapshots[i] && thread.stack && headers[i] == thread.header && hash == thread.stack_hash) continue;
    thread = {.header = headers[i],
              .stack_hash = hash,
              .java_end = thread.java_end,
              .may_want_lock = true,
              .changed_in = look_count_};
    changed.push_back(i);
    addresses.push_back(headers[i].address);
    if (snapshots[i]) to_unwind.push_back(*snapshots[i]);
  }
  if (changed.empty()) return {};
  const std::vector<ThreadHeader> after = list_.headers(addresses);
  const std::vector<uint32_t> tids = list_.tids(after);
  const auto results = to_unwind.empty() ? std::span<const Unwinder::Result>()
                                         : unwinder_.unwind(to_unwind, Unwinder::Purpose::kDump);

  std::vector<size_t> moved;
  for (size_t k = 0, next = 0; k < changed.size(); ++k) {
    Thread& thread = threads_[numbers[changed[k]]];
    thread.tid = tids[k];
    if (!snapshots[changed[k]]) continue;
    const Unwinder::Result* result = next < results.size() ? &results[next++] : nullptr;
    // One that ran while it was copied may have come to rest at the very same place.
    if (result == nullptr || after[k] != thread.header || (result->incomplete && !is_last) ||
        (result->truncated && thread.java_end != 0)) {
      thread.java_end = 0;
      moved.push_back(numbers[changed[k]]);
      continue;
    }
    thread.stack = result->stack;
    thread.java_end = thread.header.sp + result->stack_used + kCallerRoom;
  }
  return moved;
}

/// Only a copy shows that a thread has not come back to the same place from another caller. If many have long
/// been at rest, they take turns.
std::vector<size_t> WallWatcher::choose_threads_to_copy() {
  constexpr uint32_t kLooksUntilAtRest = 5;
  constexpr size_t kRestingPerLook = 200;
  const size_t turns = 1 + threads_.size() / kRestingPerLook;
  std::vector<size_t> chosen, resting;
  std::vector<uint64_t> addresses;
  for (size_t i = 0; i < threads_.size(); ++i) {
    const Thread& thread = threads_[i];
    const bool rests = thread.stack && thread.header.entered_monitor == 0 &&
                       look_count_ - thread.changed_in > kLooksUntilAtRest && (i + look_count_) % turns != 0;
    (rests ? resting : chosen).push_back(i);
    if (rests) addresses.push_back(thread.header.address);
  }
  const auto anchors = list_.anchors(addresses);
  for (size_t k = 0; k < resting.size(); ++k) {
    const ThreadHeader& header = threads_[resting[k]].header;
    if (k >= anchors.size() || anchors[k] != std::pair(header.sp, header.pc)) chosen.push_back(resting[k]);
  }
  return chosen;
}

std::span<const WallWatcher::Thread> WallWatcher::look() {
  ++look_count_;
  constexpr size_t kAtOnce = 64;
  constexpr int kMostAttempts = 4;
  const std::vector<uint64_t> addresses = list_.addresses();
  if (!std::ranges::equal(addresses, threads_, {}, {},
                          [](const Thread& thread) { return thread.header.address; })) {
    const std::vector<Thread> earlier = std::exchange(threads_, {});
    const auto earlier_numbers = std::exchange(numbers_, {});
    for (const uint64_t address : addresses) {
      const auto known = earlier_numbers.find(address);
      numbers_[address] = threads_.size();
      threads_.push_back(known != earlier_numbers.end() ? earlier[known->second]
                                                        : Thread{.header = {.address = address}});
    }
  }
  std::vector<size_t> left = choose_threads_to_copy();
  for (int attempts = 0; attempts < kMostAttempts; ++attempts) {
    std::vector<size_t> moved;
    for (size_t first = 0; first < left.size(); first += kAtOnce)
      std::ranges::copy(refresh(std::span(left).subspan(first, std::min(kAtOnce, left.size() - first)),
                                attempts + 1 == kMostAttempts),
                        std::back_inserter(moved));
    left = std::move(moved);
  }
  headers_.clear();
  for (const Thread& thread : threads_) headers_.push_back(thread.header);
  const Monitors monitors(vm_, objects_.heap(), headers_);
  for (Thread& thread : threads_) classify(thread, monitors);
  // One that is never at rest for long enough is running.
  for (const size_t number : left) threads_[number].state = ThreadState::kRunning;
  return threads_;
}

std::optional<WallWatcher::Wanted> WallWatcher::wanted_by(Thread& thread, const Monitors& monitors) const {
  const ThreadHeader& header = thread.header;
  if (thread.state == ThreadState::kBlocked) {
    const uint64_t monitor = header.awaited_monitor != 0 ? header.awaited_monitor : header.entered_monitor;
    return Wanted{objects_.type_of(monitors.object_of(monitor)), monitors.owner_of(monitor).thread};
  }
  if (thread.state != ThreadState::kParked || !thread.may_want_lock) return std::nullopt;
  auto blocker = objects_.blocker_of(
      objects_.heap().root_at(header.mounted_object != 0 ? header.mounted_object : header.object));
  // It parks on nothing else until its stack has changed.
  thread.may_want_lock = blocker && blocker->is_lock;
  if (!thread.may_want_lock) return std::nullopt;
  const auto holder = numbers_.find(blocker->owner != 0 ? objects_.java_thread_of(blocker->owner) : 0);
  return Wanted{std::move(blocker->type),
                holder != numbers_.end() ? std::optional(holder->second) : std::nullopt};
}

model::StackId WallWatcher::stack_now(const Thread& thread) {
  const std::vector<ThreadHeader> header = list_.headers(std::span(&thread.header.address, 1));
  StackCopies copies(vm_);
  auto snapshot = copies.at_anchors(header)[0];
  if (snapshot && list_.headers(std::span(&thread.header.address, 1)) != header) snapshot.reset();
  if (const auto tid = snapshot ? std::nullopt : ids_.our_id(thread.tid))
    snapshot = copies.while_running(std::span(&*tid, 1), header, nullptr)[0];
  if (!snapshot) return model::Stacks::kEmpty;
  const auto results = unwinder_.unwind(std::span(&*snapshot, 1), Unwinder::Purpose::kDump);
  return results.empty() ? model::Stacks::kEmpty : results[0].stack;
}

std::optional<std::vector<WallWatcher::Wait>> WallWatcher::find_waits() {
  const auto may_wait = [](const Thread& thread) {
    return thread.stack && (thread.state == ThreadState::kBlocked ||
                            (thread.state == ThreadState::kParked && thread.may_want_lock));
  };
  std::vector<Wait> waits;
  if (std::ranges::none_of(threads_, may_wait)) return waits;
  const auto epoch = objects_.heap().epoch();
  if (!epoch) return std::nullopt;
  objects_.forget_classes();
  {
    const os::CachedReads cached(vm_.memory());
    const Monitors monitors(vm_, objects_.heap(), headers_);
    for (size_t i = 0; i < threads_.size(); ++i) {
      auto wanted = may_wait(threads_[i]) ? wanted_by(threads_[i], monitors) : std::nullopt;
      if (wanted)
        waits.push_back({i, std::move(wanted->type), threads_[i].state == ThreadState::kBlocked,
                         wanted->holder == i ? std::nullopt : wanted->holder});
    }
  }
  if (objects_.heap().epoch() != epoch) {
    for (Thread& thread : threads_) thread.may_want_lock = true;
    return std::nullopt;
  }
  // A holder's stack counts only if it holds the lock before and after that is taken.
  boost::unordered_flat_map<size_t, model::StackId> holder_stacks;
  for (Wait& wait : waits) {
    if (!wait.holder) continue;
    const auto [stack, is_new] = holder_stacks.try_emplace(*wait.holder);
    if (is_new) {
      stack->second = stack_now(threads_[*wait.holder]);
      Thread waiter = threads_[wait.waiter];
      const auto again = wanted_by(waiter, Monitors(vm_, objects_.heap(), headers_));
      if (!again || again->holder != wait.holder) stack->second = model::Stacks::kEmpty;
    }
    wait.holder_stack = stack->second;
  }
  return waits;
}

}  // namespace vmscope::hotspot
