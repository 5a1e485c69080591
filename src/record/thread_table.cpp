#include "record/thread_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotspot/thread_roles.h"

namespace vmscope::record {

using namespace std::chrono_literals;

ThreadTable::ThreadTable(const hotspot::Vm& vm, os::ThreadIds& ids, model::Profile& profile,
                         uint32_t main_thread)
    : vm_(vm),
      ids_(ids),
      profile_(profile),
      java_threads_(vm),
      process_name_(vm.process().thread_name(vm.process().pid()).value_or("")) {
  if (main_thread != 0) live_[main_thread] = {.runs_java = true, .java_name = "main"};
}

ThreadTable::Live& ThreadTable::listed(uint32_t tid) {
  Live& thread = live_[tid];
  if (!thread.id) thread.id = profile_.threads.add({.os_id = tid});
  return thread;
}

void ThreadTable::make_due(uint32_t tid, Live& thread) {
  if (!std::exchange(thread.due, true)) due_.push_back(tid);
}

model::ThreadId ThreadTable::note_sample(uint32_t tid, const hotspot::Unwinder::Result& result) {
  Live& thread = listed(tid);
  if (now_ >= thread.next_look || (result.has_java_frames && !thread.runs_java) ||
      thread.stack == model::Stacks::kEmpty) {
    thread.stack = result.stack;
    make_due(tid, thread);
  }
  thread.runs_java = thread.runs_java || result.has_java_frames;
  return *thread.id;
}

model::ThreadId ThreadTable::note_virtual_thread(uint64_t java_id, const std::string& name) {
  const auto [known, is_new] = virtual_.try_emplace(java_id);
  if (is_new)
    known->second = profile_.threads.add({.name = name.empty() ? fmt::format("virtual-{}", java_id) : name});
  return known->second;
}

model::ThreadId ThreadTable::note_java_thread(uint32_t tid, uint64_t address) {
  Live& thread = listed(tid);
  thread.java_thread = address;
  if (!std::exchange(thread.runs_java, true) || thread.next_look == 0ns) make_due(tid, thread);
  return *thread.id;
}

void ThreadTable::record_events(Nanos start) {
  events_start_ = start;
  profile_.activity.has_thread_events = true;
  for (const uint32_t tid : java_threads_.tids(java_threads_.headers(java_threads_.addresses()))) {
    if (tid != 0) make_due(tid, listed(tid));
  }
}

void ThreadTable::add_event(model::ThreadEvent::Kind kind, const Live& thread, Nanos time) {
  if (!events_start_ || !thread.id) return;
  profile_.activity.events.push_back(
      {std::clamp(time, *events_start_, now_) - *events_start_, *thread.id, kind,
       kind == model::ThreadEvent::Kind::kEnd ? "" : profile_.threads[*thread.id].name});
}

void ThreadTable::update(std::span<const Batch::ThreadNews> news, bool last) {
  using Kind = Batch::ThreadNews::Kind;
  now_ = os::now();
  // News from different CPUs is in no order, so a thread's start or last name may follow its end.
  for (const Batch::ThreadNews& item : news) {
    if (!item.kernel_name.empty()) live_[item.tid].kernel_name = item.kernel_name;
    if (item.kind != Kind::kStarted || !events_start_) continue;
    Live& thread = listed(item.tid);
    thread.started = item.time;
    make_due(item.tid, thread);
  }
  for (const Batch::ThreadNews& item : news) {
    const auto thread = live_.find(item.tid);
    if (item.kind == Kind::kStarted) continue;
    if (thread != live_.end()) {
      publish(thread->second, item.kind == Kind::kEnded);
      if (item.kind == Kind::kEnded) add_event(model::ThreadEvent::Kind::kEnd, thread->second, item.time);
    }
    if (item.kind != Kind::kEnded) continue;
    live_.erase(item.tid);
    ids_.forget(item.tid);
  }
  // Nothing tells of a new name, so all are read again now and then, for at most about 0.1% of a core.
  if (last || (events_start_ && now_ >= next_round_)) {
    next_round_ = now_ + std::max<Nanos>(1s, live_.size() * 15ms);
    for (auto& [tid, thread] : live_) {
      if (thread.id) make_due(tid, thread);
    }
  }
  std::erase_if(due_, [&](uint32_t tid) { return !live_.contains(tid); });
  find_java_threads();
  for (const uint32_t tid : std::exchange(due_, {})) look_at(tid, live_[tid], last);
}

void ThreadTable::find_java_threads() {
  if (std::ranges::none_of(due_, [&](uint32_t tid) { return live_[tid].java_thread == 0; })) return;
  boost::unordered_flat_set<uint64_t> known;
  for (const auto& [tid, thread] : live_) known.insert(thread.java_thread);
  const std::vector<uint64_t> others = java_threads_.addresses_but(known);
  const std::vector<uint32_t> tids = java_threads_.tids(java_threads_.headers(others));
  for (size_t i = 0; i < tids.size(); ++i) {
    if (const auto thread = live_.find(tids[i]); thread != live_.end())
      thread->second.java_thread = others[i];
  }
}

void ThreadTable::look_at(uint32_t tid, Live& thread, bool is_final) {
  auto name = thread.java_thread != 0 ? java_threads_.name_of(thread.java_thread, tid) : std::nullopt;
  if (!name) thread.java_thread = 0;
  // When `main` returns, its native thread comes back under this name only to wait for the others.
  const bool is_new = name && name != thread.java_name && (*name != "DestroyJavaVM" || !thread.java_name);
  const bool is_renamed = is_new && thread.java_name;
  if (is_new) thread.java_name = std::move(name);
  if (const auto id = thread.java_name ? std::nullopt : ids_.our_id(tid)) {
    thread.kernel_name = vm_.process().thread_name(*id).value_or(thread.kernel_name);
  }
  // Most names are set once, early on.
  thread.look_period = std::clamp<Nanos>(thread.look_period * 4, 50ms, 10s);
  thread.next_look = now_ + thread.look_period;
  thread.due = false;
  publish(thread, is_final);
  if (thread.started) make_due(tid, thread);
  if (is_renamed) add_event(model::ThreadEvent::Kind::kRename, thread, now_);
}

void ThreadTable::publish(Live& thread, bool is_final) {
  if (!thread.id) return;
  model::Thread& stored = profile_.threads[*thread.id];
  model::Thread latest{.os_id = stored.os_id, .name = thread.java_name.value_or(thread.kernel_name)};
  if (!thread.runs_java) {
    const hotspot::ThreadRole role = hotspot::role_of(latest.name, profile_, thread.stack);
    latest.kind = role.kind;
    const bool is_unnamed = latest.name.empty() || latest.name == process_name_;
    if (is_unnamed && !role.class_name.empty()) latest.name = role.class_name;
  }
  if (latest.name.empty()) latest.name = fmt::format("thread {}", stored.os_id);
  if (latest != stored) changed_.push_back(*thread.id);
  stored = std::move(latest);
  // A new thread has its creator's name for a moment.
  if (thread.started && (thread.java_name || is_final || now_ - *thread.started > 100ms))
    add_event(model::ThreadEvent::Kind::kStart, thread, *std::exchange(thread.started, std::nullopt));
}

}  // namespace vmscope::record
