#include "formats/thread_dump/builder.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <utility>

#include "formats/thread_dump/syntax.h"
#include "model/jstack_words.h"

namespace vmscope::formats::thread_dump {
namespace {

using model::DumpedThread;
using model::LockUse;
using model::ThreadState;
using enum LockUse::Kind;

bool has_use(const DumpedThread& thread, LockUse::Kind kind) {
  return std::ranges::find(thread.locks, kind, &LockUse::kind) != thread.locks.end();
}

/// - JDK 9 to 11 say `waiting to re-lock` where the monitor was first taken.
/// - Up to JDK 11, a thread that has been notified is still `waiting on`.
/// - JMX says `waiting on` for a parked thread too.
void modernise_waits(DumpedThread& thread) {
  bool has_wait = false;
  for (LockUse& use : thread.locks) {
    if (use.kind != kWaitingOn && use.kind != kRelocking) continue;
    if (std::exchange(has_wait, true) || (use.kind == kRelocking && thread.state == ThreadState::kWaiting)) {
      use.kind = kLocked;
    } else if (thread.state == ThreadState::kBlocked) {
      use.kind = kRelocking;
    } else if (thread.state == ThreadState::kParked) {
      use.kind = kParkedOn;
    }
  }
}

/// Up to JDK 8, compiled code that is blocked may have `locked` for the monitor that it wants. Only another
/// holder shows that, since a thread can also block on a monitor that the VM takes for it.
void find_hidden_entries(model::ThreadDump& dump) {
  std::vector<LockUse*> doubtful;
  boost::unordered_flat_set<uint64_t> held;
  for (DumpedThread& thread : dump.threads) {
    if (has_use(thread, kWaitingOn) || has_use(thread, kRelocking)) continue;
    for (LockUse& use : thread.locks) {
      if (use.kind != kLocked || use.object == 0) continue;
      if (thread.state == ThreadState::kBlocked && &use == thread.locks.data() && use.frame == 0 &&
          !has_use(thread, kEntering)) {
        doubtful.push_back(&use);
      } else {
        held.insert(use.object);
      }
    }
  }
  for (LockUse* use : doubtful) {
    if (held.contains(use->object)) use->kind = kEntering;
  }
}

}  // namespace

void Builder::set_runtime(std::string_view runtime) {
  if (profile_.origin.runtime.empty()) profile_.origin.runtime = runtime;
}

void Builder::begin_thread(DumpedThread thread) {
  end_thread();
  dump_.threads.push_back(std::move(thread));
}

void Builder::add_frame(std::string_view text) {
  auto known = known_frames_.find(text);
  if (known == known_frames_.end())
    known = known_frames_.emplace(std::string(text), parse_frame(text, profile_.frames)).first;
  frames_.push_back(known->second);
}

void Builder::end_thread() {
  if (dump_.threads.empty()) return;
  DumpedThread& ending = thread();
  ending.stack = profile_.stacks.intern(frames_);
  ending.is_java |= !state_.empty() || !frames_.empty();
  if (!ending.is_java) ending.priority.reset();
  // JDK 21's Thread.dump_to_file has no other sign of it.
  ending.is_virtual |=
      !frames_.empty() && profile_.frames.name(frames_.back()) == "java.lang.VirtualThread.run";
  resolve_state(ending);
  modernise_waits(ending);
  frames_.clear();
  state_.clear();
}

std::string_view Builder::state_from_stack(const DumpedThread& thread) const {
  if (frames_.empty()) return {};
  if (has_use(thread, kEntering) || has_use(thread, kRelocking)) return "BLOCKED";
  const std::string& top = profile_.frames.name(frames_[0]);
  if (!top.ends_with("Unsafe.park") && !model::jstack::is_object_wait(top)) return "RUNNABLE";
  const bool is_timed = std::ranges::any_of(
      frames_, [&](model::FrameId frame) { return profile_.frames.name(frame).ends_with(".parkNanos"); });
  return is_timed ? "TIMED_WAITING" : "WAITING";
}

void Builder::resolve_state(DumpedThread& thread) const {
  std::string_view words = state_ == kStateFromStack ? state_from_stack(thread) : state_;
  const std::string_view top = frames_.empty() ? std::string_view() : profile_.frames.name(frames_[0]);
  const bool is_timed = take(words, "TIMED_");
  if (take(words, "RUNNABLE")) {
    const bool in_native =
        !top.empty() && profile_.frames[frames_[0]].kind == model::FrameKind::kNativeMethod;
    thread.state = in_native ? ThreadState::kNative : ThreadState::kRunning;
  } else if (take(words, "BLOCKED")) {
    thread.state = ThreadState::kBlocked;
  } else if (take(words, "WAITING")) {
    if (words.empty() ? top.starts_with("java.lang.Thread.sleep") : words == " (sleeping)") {
      thread.state = ThreadState::kSleeping;
      return;
    }
    const bool in_wait = words.empty() ? model::jstack::is_object_wait(top) : words == " (on object monitor)";
    thread.state = in_wait ? ThreadState::kWaiting : ThreadState::kParked;
    thread.has_timeout = is_timed;
  }
}

void Builder::link_carriers() {
  if (mounts_.empty()) return;
  boost::unordered_flat_map<uint64_t, uint32_t> positions;
  for (uint32_t i = 0; i < dump_.threads.size(); ++i) {
    if (const auto id = dump_.threads[i].java_id) positions.emplace(*id, i);
  }
  for (const auto& [carrier_id, virtual_id] : std::exchange(mounts_, {})) {
    if (!positions.contains(carrier_id) || carrier_id == virtual_id) continue;
    const auto [position, is_new] = positions.try_emplace(virtual_id, dump_.threads.size());
    if (is_new) dump_.threads.push_back({.java_id = virtual_id, .is_virtual = true});
    dump_.threads[position->second].carrier = positions.at(carrier_id);
  }
}

void Builder::end_dump() {
  end_thread();
  link_carriers();
  if (dump_.is_atomic) find_hidden_entries(dump_);
  if (!dump_.threads.empty()) ended_.push_back(std::move(dump_));
  dump_ = {};
}

size_t Builder::finish() {
  Nanos& start = profile_.origin.start;
  if (start == Nanos()) {
    for (const model::ThreadDump& dump : ended_) {
      if (dump.time && (start == Nanos() || *dump.time < start)) start = *dump.time;
    }
  }
  for (model::ThreadDump& dump : ended_) {
    if (dump.time) dump.time = std::max(*dump.time - start, Nanos());
    profile_.totals.duration = std::max(profile_.totals.duration, dump.time.value_or(Nanos()));
    profile_.dumps.push_back(std::move(dump));
  }
  return std::exchange(ended_, {}).size();
}

}  // namespace vmscope::formats::thread_dump
