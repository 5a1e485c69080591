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

model::ThreadId ThreadTable::note_sample(uint32_t tid, const hotspot::Unwinder::Result& result) {
  Live& thread = live_[tid];
  if (!thread.id) thread.id = profile_.threads.add({.os_id = tid});
  if (!thread.due && (now_ >= thread.next_look || (result.has_java_frames && !thread.runs_java))) {
    thread.due = true;
    thread.stack = result.stack;
    due_.push_back(tid);
  }
  thread.runs_java = thread.runs_java || result.has_java_frames;
  return *thread.id;
}

void ThreadTable::update(std::span<const Batch::ThreadNews> news, bool last) {
  now_ = os::now();
  // News from different CPUs is in no order, so a thread's last name may follow its end.
  for (const Batch::ThreadNews& item : news) {
    if (!item.kernel_name.empty()) live_[item.tid].kernel_name = item.kernel_name;
  }
  for (const Batch::ThreadNews& item : news) {
    const auto thread = live_.find(item.tid);
    if (thread != live_.end()) publish(thread->second);
    if (!item.ended) continue;
    live_.erase(item.tid);
    ids_.forget(item.tid);
  }
  if (last) {
    for (auto& [tid, thread] : live_) {
      if (thread.id && !std::exchange(thread.due, true)) due_.push_back(tid);
    }
  }
  std::erase_if(due_, [&](uint32_t tid) { return !live_.contains(tid); });
  find_java_threads();
  for (const uint32_t tid : std::exchange(due_, {})) look_at(tid, live_[tid]);
}

void ThreadTable::find_java_threads() {
  auto wanted = std::ranges::count_if(due_, [&](uint32_t tid) { return live_[tid].java_thread == 0; });
  if (wanted == 0) return;
  java_threads_.for_each([&](uint64_t address, uint32_t tid) {
    const auto thread = live_.find(tid);
    if (thread != live_.end() && std::exchange(thread->second.java_thread, address) == 0 &&
        thread->second.due)
      --wanted;
    return wanted > 0;
  });
}

void ThreadTable::look_at(uint32_t tid, Live& thread) {
  auto name = thread.java_thread != 0 ? java_threads_.name_of(thread.java_thread, tid) : std::nullopt;
  if (!name) thread.java_thread = 0;
  // When `main` returns, its native thread comes back under this name only to wait for the others.
  if (name && (*name != "DestroyJavaVM" || !thread.java_name)) thread.java_name = std::move(name);
  if (const auto id = thread.java_name ? std::nullopt : ids_.our_id(tid)) {
    thread.kernel_name = vm_.process().thread_name(*id).value_or(thread.kernel_name);
  }
  // Most names are set once, early on.
  thread.look_period = std::clamp<Nanos>(thread.look_period * 4, 50ms, 10s);
  thread.next_look = now_ + thread.look_period;
  thread.due = false;
  publish(thread);
}

void ThreadTable::publish(const Live& thread) {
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
}

}  // namespace vmscope::record
