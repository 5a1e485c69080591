#include "hotspot/threads/thread_reader.h"

#include <numeric>
#include <thread>

namespace vmscope::hotspot {

using namespace std::chrono_literals;
using model::LockUse;
using model::ThreadState;
using Place = ThreadHeader::Place;

ThreadReader::ThreadReader(const Vm& vm, JavaThreads& list, const ThreadObjects& objects, Unwinder& unwinder,
                           model::Profile& profile, os::ThreadIds& ids, Options options)
    : vm_(vm),
      list_(list),
      objects_(objects),
      unwinder_(unwinder),
      profile_(profile),
      ids_(ids),
      options_(options) {}

uint64_t ThreadReader::await_epoch() {
  constexpr Nanos kLongestPause = 2s;
  for (const Nanos start = os::now();; std::this_thread::sleep_for(200us)) {
    if (const auto epoch = objects_.heap().epoch()) return *epoch;
    const auto status = vm_.process().status();
    met_endless_pause_ =
        met_endless_pause_ || !status || status->stopped() || os::now() - start > kLongestPause;
    if (met_endless_pause_) return UINT64_MAX;
  }
}

void ThreadReader::add_wait(ThreadReading& reading, uint64_t thread_object, const Monitors& monitors) const {
  model::DumpedThread& thread = reading.thread;
  const ThreadHeader& header = reading.header;
  const bool is_blocked = thread.state == ThreadState::kBlocked;
  // A thread that is back from `wait` may be entering that very monitor.
  if (const uint64_t monitor = header.awaited_monitor != 0 ? header.awaited_monitor : header.entered_monitor;
      monitor != 0) {
    const bool is_entering = is_blocked || header.awaited_monitor == 0;
    const uint64_t object = monitors.object_of(monitor);
    thread.locks.push_back({header.awaited_monitor == 0 ? LockUse::Kind::kEntering
                            : is_blocked                ? LockUse::Kind::kRelocking
                                                        : LockUse::Kind::kWaitingOn,
                            0, object, objects_.type_of(object)});
    if (!is_entering) return;
    const Monitors::Owner owner = monitors.owner_of(monitor);
    reading.wish = {monitor, owner.thread};
    if (!owner.thread && owner.id != 0)
      reading.wish->virtual_holder = {.java_id = owner.id, .is_daemon = true, .is_virtual = true};
  } else if (auto blocker =
                 thread.state == ThreadState::kParked ? objects_.blocker_of(thread_object) : std::nullopt) {
    thread.locks.push_back({LockUse::Kind::kParkedOn, 0, blocker->object, std::move(blocker->type)});
    if (blocker->owner == 0) return;
    reading.wish = ThreadReading::Wish();
    if (const auto holder = numbers_.find(objects_.java_thread_of(blocker->owner));
        holder != numbers_.end()) {
      reading.wish->holder = holder->second;
    } else {
      reading.wish->virtual_holder = objects_.describe(blocker->owner);
      if (auto& ended = reading.wish->virtual_holder; ended && !ended->is_virtual)
        ended->name += " (ended without unlocking)";
    }
  }
}

void ThreadReader::add_monitors(ThreadReading& reading, std::span<const FrameMonitor> frame_monitors) const {
  const JavaHeap& heap = objects_.heap();
  std::vector<LockUse>& locks = reading.thread.locks;
  bool is_entering = !locks.empty() && locks[0].kind == LockUse::Kind::kEntering;
  for (const FrameMonitor& monitor : frame_monitors) {
    const uint64_t reference = monitor.is_constant ? vm_.memory().read(monitor.object).value_or(0)
                               : monitor.is_narrow ? heap.widen_reference(monitor.object)
                                                   : monitor.object;
    const uint64_t object =
        reference != 0 ? heap.from_frame(reference, monitor.is_constant ? 0 : reading.header.address) : 0;
    // The frame already lists the monitor that it is entering.
    if (std::exchange(is_entering, false) && (object == locks[0].object || object == 0)) {
      locks[0].frame = monitor.frame;
      continue;
    }
    locks.push_back({monitor.is_eliminated ? LockUse::Kind::kEliminated : LockUse::Kind::kLocked,
                     monitor.frame, object, object != 0 ? objects_.type_of(object) : ""});
  }
}

/// `is_still` is false for a thread that was caught running, whose header no longer fits its stack.
std::optional<ThreadReading> ThreadReader::describe(const ThreadHeader& header, const Unwinder::Result* stack,
                                                    bool is_still, const Monitors& monitors) const {
  const JavaHeap& heap = objects_.heap();
  const uint64_t object = heap.root_at(header.object);
  auto thread = object != 0 ? objects_.describe(object) : std::nullopt;
  if (!thread) return std::nullopt;
  ThreadReading reading{.header = header, .thread = std::move(*thread)};
  const uint64_t mounted = header.mounted_object != 0 ? heap.root_at(header.mounted_object) : 0;
  if (mounted != 0 && mounted != object) reading.mounted = objects_.describe(mounted);
  if (reading.mounted && !reading.mounted->is_virtual) reading.mounted.reset();
  if (!is_still) {
    reading.thread.state = ThreadState::kRunning;
    reading.thread.has_timeout = false;
  } else if (header.sp != 0) {
    if (reading.thread.state == ThreadState::kRunning && header.place == Place::kNative)
      reading.thread.state = ThreadState::kNative;
    add_wait(reading, reading.mounted ? mounted : object, monitors);
  }
  if (stack != nullptr) {
    reading.thread.stack = stack->stack;
    add_monitors(reading, stack->monitors);
  } else if (!is_still) {
    reading.thread.stack = profile_.stacks.intern(model::Stacks::kEmpty,
                                                  profile_.frames.intern_marker(model::marker::kIncomplete));
  }
  return reading;
}

StackCopies::Snapshots ThreadReader::copy_stacks(StackCopies& copies, std::span<const ThreadHeader> headers,
                                                 std::span<const uint32_t> tids, bool even_outside_java) {
  StackCopies::Snapshots snapshots = copies.at_anchors(headers);
  std::vector<size_t> running;
  std::vector<pid_t> running_tids;
  std::vector<ThreadHeader> running_headers;
  for (size_t i = 0; i < headers.size(); ++i) {
    const bool is_running = headers[i].place == Place::kJava || even_outside_java;
    const auto tid = is_running || options_.native_frames ? ids_.our_id(tids[i]) : std::nullopt;
    if (tid && is_running) {
      running.push_back(i);
      running_tids.push_back(*tid);
      running_headers.push_back(headers[i]);
    } else if (const auto whole = tid ? copies.in_kernel(*tid, headers[i].stack_end) : std::nullopt) {
      // Without the other registers, the walk cannot get through every native function.
      const auto result = unwinder_.unwind(std::span(&*whole, 1), Unwinder::Purpose::kDumpWithNativeFrames);
      if (!result.empty() && (result[0].has_java_frames || !snapshots[i])) snapshots[i] = whole;
    }
  }
  const StackCopies::Snapshots caught =
      copies.while_running(running_tids, running_headers, options_.may_hold ? &list_ : nullptr);
  for (size_t i = 0; i < running.size(); ++i) {
    if (caught[i]) snapshots[running[i]] = caught[i];
  }
  return snapshots;
}

/// Returns the threads that moved while they were read.
std::vector<size_t> ThreadReader::attempt(std::span<const size_t> numbers, int attempts_left) {
  const uint64_t epoch = await_epoch();
  std::vector<uint64_t> addresses;
  for (const size_t number : numbers) addresses.push_back(all_[number].address);
  const std::vector<ThreadHeader> headers = list_.headers(addresses);
  const std::vector<uint32_t> tids = list_.tids(headers);
  // One that never stays at an anchor for long enough is as good as running.
  const bool is_restless = attempts_left < 3 && has_moved_[numbers.front()];
  StackCopies copies(vm_);
  const StackCopies::Snapshots snapshots = copy_stacks(copies, headers, tids, is_restless);
  std::vector<machine::Snapshot> taken;
  for (const auto& snapshot : snapshots) {
    if (snapshot) taken.push_back(*snapshot);
  }
  const auto results = unwinder_.unwind(
      taken, options_.native_frames ? Unwinder::Purpose::kDumpWithNativeFrames : Unwinder::Purpose::kDump);
  if (results.size() != taken.size()) return {numbers.begin(), numbers.end()};

  std::vector<const Unwinder::Result*> stacks(headers.size());
  for (size_t i = 0, next = 0; i < headers.size(); ++i) stacks[i] = snapshots[i] ? &results[next++] : nullptr;
  const auto was_caught_running = [&](size_t i) {
    return headers[i].place == Place::kJava || (is_restless && snapshots[i] && !snapshots[i]->is_anchored);
  };
  const auto describe_all = [&] {
    const os::CachedReads cached(vm_.memory());
    const Monitors monitors(vm_, objects_.heap(), all_);
    Readings readings;
    for (size_t i = 0; i < headers.size(); ++i)
      readings.push_back(describe(headers[i], stacks[i], !was_caught_running(i), monitors));
    return readings;
  };
  Readings found = describe_all();
  if (objects_.heap().moves_concurrently()) {
    const Readings again = describe_all();
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i] != again[i] && !was_caught_running(i)) found[i].reset();
      if (found[i] && (!again[i] || again[i]->thread.name != found[i]->thread.name)) found[i].reset();
    }
  }
  const std::vector<ThreadHeader> after = list_.headers(addresses);
  if (!met_endless_pause_ && objects_.heap().epoch() != epoch) return {numbers.begin(), numbers.end()};
  const std::vector<uint32_t> tids_after = list_.tids(after);
  std::vector<size_t> moved;
  for (size_t i = 0; i < headers.size(); ++i) {
    std::optional<ThreadReading>& reading = found[i];
    const bool is_same_thread =
        tids[i] != 0 && tids_after[i] == tids[i] && after[i].stack_end == all_[numbers[i]].stack_end;
    if (!is_same_thread) continue;
    const bool holds = was_caught_running(i) ? snapshots[i] || attempts_left == 0 || !options_.may_hold
                                             : after[i] == headers[i];
    if (!holds) has_moved_[numbers[i]] = true;
    // One that ran while it was copied may have come to rest at the very same place.
    const bool may_be_torn = stacks[i] != nullptr && stacks[i]->incomplete && attempts_left > 4;
    if (!holds || may_be_torn || (!reading && objects_.heap().root_at(after[i].object) != 0)) {
      moved.push_back(numbers[i]);
    } else if (reading) {
      reading->epoch = epoch;
      reading->thread.os_id = tids[i];
      readings_[numbers[i]] = std::move(reading);
    }
  }
  return moved;
}

std::vector<std::optional<ThreadReading>> ThreadReader::read(std::span<const ThreadHeader> threads) {
  constexpr size_t kAtOnce = 64;
  constexpr int kMostAttempts = 12;
  all_ = threads;
  numbers_.clear();
  for (size_t i = 0; i < threads.size(); ++i) numbers_[threads[i].address] = i;
  readings_.assign(threads.size(), std::nullopt);
  has_moved_.assign(threads.size(), false);
  objects_.forget_classes();

  std::vector<size_t> left(threads.size());
  std::iota(left.begin(), left.end(), 0);
  // Fewer at once take less time, in which they or the collector could move.
  for (int attempts = 0; attempts < kMostAttempts && !left.empty() && !vm_.memory().gone(); ++attempts) {
    const size_t at_once = std::max<size_t>(kAtOnce >> 2 * attempts, 1);
    if (attempts > kMostAttempts / 2) std::this_thread::sleep_for(2ms);
    std::vector<size_t> moved;
    for (size_t first = 0; first < left.size(); first += at_once)
      std::ranges::copy(attempt(std::span(left).subspan(first, std::min(at_once, left.size() - first)),
                                kMostAttempts - 1 - attempts),
                        std::back_inserter(moved));
    left = std::move(moved);
  }
  unread_ = left.size();
  return std::move(readings_);
}

}  // namespace vmscope::hotspot
