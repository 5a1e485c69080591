#include "analysis/event_stacks.h"

#include <algorithm>

namespace vmscope::analysis {

std::vector<WallStretch> wall_stretches(const model::Profile& profile) {
  std::vector<WallStretch> stretches;
  model::Table<model::ThreadId, Nanos> next_change(profile.threads.size(), profile.totals.duration);
  for (auto row = profile.activity.wall.rbegin(); row != profile.activity.wall.rend(); ++row) {
    const Nanos end = std::exchange(next_change[row->thread], row->time);
    if (row->state && end > row->time)
      stretches.push_back({row->time, end - row->time, row->thread, *row->state, row->stack});
  }
  std::ranges::reverse(stretches);
  return stretches;
}

std::optional<model::WeightedStacks> event_stacks(const model::Profile& profile, StackEvent event) {
  const model::ThreadActivity& activity = profile.activity;
  if (event == StackEvent::kCpu) return model::cpu_stacks(profile);
  if (event == StackEvent::kWall) {
    if (!activity.wall_interval) return std::nullopt;
    model::WeightedStacks stacks{.unit = *activity.wall_interval};
    for (const WallStretch& stretch : wall_stretches(profile))
      stacks.rows.push_back({stretch.duration, stretch.thread, stretch.stack, model::index(stretch.state)});
    return stacks;
  }
  if (!activity.lock_interval) return std::nullopt;
  model::WeightedStacks stacks{.unit = Nanos(1)};
  for (const model::LockWait& wait : activity.lock_waits) {
    const uint32_t category = LockClass{wait.lock, wait.is_monitor}.category();
    stacks.rows.push_back(
        event == StackEvent::kLock
            ? model::WeightedStack{wait.duration, wait.thread, wait.stack, category}
            : model::WeightedStack{wait.duration, wait.holder, wait.holder_stack, category});
  }
  return stacks;
}

}  // namespace vmscope::analysis
