#include "record/activity_recorder.h"

namespace vmscope::record {

using namespace model;

ActivityRecorder::ActivityRecorder(const hotspot::Vm& vm, hotspot::Unwinder& unwinder, os::ThreadIds& ids,
                                   ThreadTable& threads, Profile& profile, const Settings& settings,
                                   Nanos start)
    : vm_(vm),
      unwinder_(unwinder),
      ids_(ids),
      threads_(threads),
      profile_(profile),
      interval_(settings.wall_interval),
      start_(start),
      next_look_(start),
      list_(vm),
      random_(static_cast<uint32_t>(start.count())) {
  if (settings.wall) profile.activity.wall_interval = interval_;
  if (settings.lock) profile.activity.lock_interval = interval_;
}

void ActivityRecorder::note_sample(const CpuSample& sample) {
  const bool is_in_java =
      sample.stack != Stacks::kEmpty &&
      profile_.frames[profile_.stacks.leaf(sample.stack)].kind < FrameKind::kVm &&
      profile_.frames[profile_.stacks.leaf(sample.stack)].kind != FrameKind::kNativeMethod;
  if (is_in_java) known_[sample.thread].running_stack = sample.stack;
}

void ActivityRecorder::store_wait(Known& known, Nanos time) {
  if (!known.wait) return;
  known.wait->duration = time - known.wait->time;
  profile_.activity.lock_waits.push_back(*known.wait);
  known.wait->time = time;
}

void ActivityRecorder::add_wall_rows(std::span<const hotspot::WallWatcher::Thread> threads, Nanos time) {
  const bool is_recorded = profile_.activity.wall_interval.has_value();
  seen_ids_.resize(threads.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    const hotspot::WallWatcher::Thread& thread = threads[i];
    if (thread.state == ThreadState::kUnknown || thread.tid == 0) continue;
    seen_ids_[i] = threads_.note_java_thread(thread.tid, thread.header.address);
    Known& known = known_[seen_ids_[i]];
    known.last_look = look_count_;
    const WallChange row{time, seen_ids_[i], thread.state, thread.stack.value_or(known.running_stack)};
    if (row.state == known.row.state && row.stack == known.row.stack) continue;
    known.row = row;
    if (is_recorded) profile_.activity.wall.push_back(row);
  }
  boost::unordered::erase_if(known_, [&](auto& entry) {
    auto& [id, known] = entry;
    if (known.last_look == look_count_) return false;
    store_wait(known, time);
    if (is_recorded && known.row.state) profile_.activity.wall.push_back({time, id});
    return true;
  });
}

void ActivityRecorder::add_waits(Nanos time) {
  // During a pause no thread gets a lock, so what was found before still holds.
  const auto waits = watcher_->find_waits();
  if (!waits) return;
  boost::unordered_flat_map<ThreadId, LockWait> found;
  for (const hotspot::WallWatcher::Wait& wait : *waits) {
    if (seen_[wait.waiter].tid == 0) continue;
    const bool has_holder = wait.holder && seen_[*wait.holder].tid != 0;
    const ThreadId waiter = seen_ids_[wait.waiter];
    found[waiter] = {
        .time = time,
        .thread = waiter,
        .stack = seen_[wait.waiter].stack.value_or(Stacks::kEmpty),
        .lock = profile_.frames.intern(Function{wait.lock_type.empty() ? "[unknown class]" : wait.lock_type}),
        .is_monitor = wait.is_monitor,
        .holder = has_holder ? std::optional(threads_.note_java_thread(seen_[*wait.holder].tid,
                                                                       seen_[*wait.holder].header.address))
                             : std::nullopt,
        .holder_stack = has_holder ? wait.holder_stack : Stacks::kEmpty};
  }
  for (auto& [id, known] : known_) {
    const auto now = found.find(id);
    std::optional<LockWait> next = now != found.end() ? std::optional(now->second) : std::nullopt;
    if (next && known.wait) next->time = known.wait->time;
    if (next == known.wait) continue;
    store_wait(known, time);
    known.wait = next;
    if (known.wait) known.wait->time = time;
  }
}

void ActivityRecorder::look() {
  const Nanos now = os::now();
  if (now < next_look_) return;
  // At uneven steps, so that it cannot keep time with the program.
  next_look_ = now + Nanos(std::uniform_int_distribution<int64_t>(interval_.count() / 2,
                                                                  interval_.count() * 3 / 2)(random_));
  if (!watcher_) {
    if (list_.objects() == nullptr) return;
    watcher_.emplace(vm_, list_, *list_.objects(), unwinder_, profile_, ids_);
  }
  seen_ = watcher_->look();
  if (vm_.memory().gone()) return;
  ++look_count_;
  add_wall_rows(seen_, now - start_);
  if (profile_.activity.lock_interval) add_waits(now - start_);
}

void ActivityRecorder::flush() {
  for (auto& [id, known] : known_) {
    if (known.wait && known.wait->time < profile_.totals.duration)
      store_wait(known, profile_.totals.duration);
  }
}

}  // namespace vmscope::record
