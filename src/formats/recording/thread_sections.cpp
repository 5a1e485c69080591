#include "formats/recording/thread_sections.h"

#include <algorithm>

#include "formats/recording/rows.h"

namespace vmscope::formats::recording {

using namespace model;

// Each row's fields, in the order of docs/recording-format.md.

auto fields(Layout /*tag*/, Of<WallChange> auto& row) {
  return std::tie(row.time, row.thread, row.state, row.stack);
}
auto fields(Layout /*tag*/, Of<LockWait> auto& row) {
  return std::tie(row.time, row.duration, row.thread, row.stack, row.lock, row.is_monitor, row.holder,
                  row.holder_stack);
}
auto fields(Layout /*tag*/, Of<ThreadEvent> auto& row) {
  return std::tie(row.time, row.thread, row.kind, row.name);
}
auto fields(Layout /*tag*/, Of<LockUse> auto& row) {
  return std::tie(row.kind, row.frame, row.object, row.type);
}
auto fields(Layout /*tag*/, Of<DumpedThread> auto& row) {
  return std::tie(row.name, row.java_id, row.os_id, row.priority, row.is_java, row.is_daemon, row.is_virtual,
                  row.carrier, row.state, row.has_timeout, row.cpu, row.stack, row.locks);
}
auto fields(Layout /*tag*/, Of<ThreadDump> auto& row) {
  return std::tie(row.time, row.is_atomic, row.locks, row.threads);
}

namespace {

auto state_of(ThreadActivity& activity) {
  return std::tie(activity.wall_interval, activity.lock_interval, activity.has_thread_events);
}
auto lists_of(ThreadActivity& activity, std::vector<ThreadDump>& dumps) {
  return std::tie(activity.wall, activity.lock_waits, activity.events, dumps);
}

void check(const Profile& profile, const ThreadActivity& added, const std::vector<ThreadDump>& dumps) {
  constexpr const char* kOutOfRange = "a value out of range";
  const auto require_rows = [&](ThreadId thread, StackId stack) {
    require_row(index(thread), profile.threads.size());
    require_row(index(stack), profile.stacks.size());
  };
  require(added.wall_interval != Nanos() && added.lock_interval != Nanos(), "a unit of zero");
  for (const WallChange& change : added.wall) {
    require_rows(change.thread, change.stack);
    require(change.state <= kLastThreadState, kOutOfRange);
  }
  for (const LockWait& wait : added.lock_waits) {
    require_rows(wait.thread, wait.stack);
    require_rows(wait.holder.value_or(wait.thread), wait.holder_stack);
    require_row(index(wait.lock), profile.frames.function_count());
  }
  for (const ThreadEvent& event : added.events) {
    require_row(index(event.thread), profile.threads.size());
    require(event.kind <= ThreadEvent::Kind::kRename, kOutOfRange);
  }
  for (const ThreadDump& dump : dumps) {
    require(dump.locks <= ThreadDump::Locks::kAll, kOutOfRange);
    for (const DumpedThread& thread : dump.threads) {
      require_row(index(thread.stack), profile.stacks.size());
      require_row(thread.carrier.value_or(0), dump.threads.size());
      require(thread.state <= kLastThreadState &&
                  std::ranges::all_of(thread.locks,
                                      [](const LockUse& use) { return use.kind <= LockUse::kLastKind; }),
              kOutOfRange);
    }
  }
}

}  // namespace

Encoder encode_activity(Profile& profile) {
  Encoder body;
  if (profile.activity == ThreadActivity() && profile.dumps.empty()) return body;
  const auto lists = lists_of(profile.activity, profile.dumps);
  put(body, state_of(profile.activity));
  put(body, lists);
  std::apply([](auto&... rows) { (rows.clear(), ...); }, lists);
  return body;
}

void decode_activity(Decoder& body, Profile& profile) {
  ThreadActivity added;
  std::vector<ThreadDump> dumps;
  take(body, state_of(added));
  take(body, lists_of(added, dumps));
  check(profile, added, dumps);
  state_of(profile.activity) = state_of(added);
  append_all(lists_of(profile.activity, profile.dumps), lists_of(added, dumps));
}

}  // namespace vmscope::formats::recording
