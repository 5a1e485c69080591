#include "analysis/event_list.h"

#include <algorithm>
#include <array>

#include "analysis/event_stacks.h"

namespace vmscope::analysis {

std::vector<ListedEvent> list_events(const model::Profile& profile, EventChoice choice) {
  std::vector<ListedEvent> events;
  if (choice.thread) {
    constexpr std::array kNames{"thread_start", "thread_end", "thread_rename"};
    for (const model::ThreadEvent& event : profile.activity.events) {
      events.push_back({.name = kNames.at(model::index(event.kind)),
                        .time = event.time,
                        .thread = event.thread,
                        .thread_name = event.kind != model::ThreadEvent::Kind::kEnd ? &event.name : nullptr});
    }
  }
  if (choice.wall) {
    for (const WallStretch& stretch : wall_stretches(profile))
      events.push_back(
          {"wall", stretch.start, stretch.thread, stretch.duration, stretch.stack, stretch.state});
  }
  if (choice.lock) {
    for (const model::LockWait& wait : profile.activity.lock_waits)
      events.push_back({"lock", wait.time, wait.thread, wait.duration, wait.stack, std::nullopt, &wait});
  }
  if (choice.cpu) {
    for (const model::CpuSample& sample : profile.cpu_samples)
      events.push_back({"cpu", sample.time, sample.thread, sample.weight, sample.stack});
  }
  std::ranges::stable_sort(events, {}, &ListedEvent::time);
  return events;
}

}  // namespace vmscope::analysis
