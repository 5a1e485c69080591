#include "analysis/lanes.h"

#include <algorithm>

namespace vmscope::analysis {
namespace {

using LaneOfThread = model::Table<model::ThreadId, Lane*>;

std::vector<model::ThreadId> lane_order(const model::Profile& profile, const std::vector<WallGroup>& groups) {
  std::vector<model::ThreadId> order;
  std::vector<bool> is_listed(profile.threads.size());
  const auto list = [&](model::ThreadId thread) {
    if (!is_listed[model::index(thread)]) order.push_back(thread);
    is_listed[model::index(thread)] = true;
  };
  for (const WallGroup& group : groups) std::ranges::for_each(group.pool.threads, list);
  for (const model::ThreadEvent& event : profile.activity.events) list(event.thread);
  return order;
}

/// Returns false, and gives up, once there are more than `most` spans.
bool fill_spans(const std::vector<WallStretch>& stretches, const LaneOfThread& lane_of, Nanos resolution,
                size_t most) {
  struct Open {
    Nanos end{};
    Nanos longest{};
  };
  model::Table<model::ThreadId, Open> opens(lane_of.size());
  size_t count = 0;
  for (const WallStretch& stretch : stretches) {
    Lane* lane = lane_of[stretch.thread];
    if (lane == nullptr) continue;
    // A look takes time, and only the next one finds that a thread is gone. The `thread` event is exact.
    const Nanos start = std::max(stretch.start, lane->start.value_or(Nanos{}));
    const Nanos end = std::min(stretch.start + stretch.duration, lane->end.value_or(Nanos::max()));
    if (end <= start) continue;
    Open& open = opens[stretch.thread];
    if (!lane->spans.empty() && open.end == start && end - lane->spans.back().start <= resolution) {
      lane->spans.back().is_merged = true;
    } else {
      if (++count > most) return false;
      lane->spans.push_back({.start = start});
      open.longest = {};
    }
    Lane::Span& span = lane->spans.back();
    span.states[model::index(stretch.state)] += end - start;
    if (end - start > open.longest) span.stack = stretch.stack;
    open = {end, std::max(open.longest, end - start)};
  }
  return true;
}

}  // namespace

Lanes thread_lanes(const model::Profile& profile, const std::vector<WallGroup>& groups, LaneLimits limits) {
  const std::vector<model::ThreadId> order = lane_order(profile, groups);
  Lanes result{.lanes = std::vector<Lane>(std::min(order.size(), limits.lanes))};
  result.left_out = order.size() - result.lanes.size();
  LaneOfThread lane_of(profile.threads.size());
  for (size_t i = 0; i < result.lanes.size(); ++i) {
    result.lanes[i].thread = order[i];
    lane_of[order[i]] = &result.lanes[i];
  }
  for (const model::ThreadEvent& event : profile.activity.events) {
    Lane* lane = lane_of[event.thread];
    if (lane != nullptr && event.kind == model::ThreadEvent::Kind::kStart) lane->start = event.time;
    if (lane != nullptr && event.kind == model::ThreadEvent::Kind::kEnd) lane->end = event.time;
  }

  const std::vector<WallStretch> stretches = wall_stretches(profile);
  const Nanos finest = std::max(profile.activity.wall_interval.value_or(Nanos{}), Nanos(1));
  while (!fill_spans(stretches, lane_of, result.resolution,
                     result.resolution < profile.totals.duration ? limits.spans : SIZE_MAX)) {
    for (Lane& lane : result.lanes) lane.spans = {};
    result.resolution = 2 * std::max(result.resolution, finest);
  }
  return result;
}

}  // namespace vmscope::analysis
