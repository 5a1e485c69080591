#include "views/threads/activity.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

#include "views/json.h"
#include "views/text.h"
#include "views/threads/wording.h"
#include "views/wording.h"

namespace vmscope::views {
namespace {

using analysis::PlaceTime;
using analysis::WallGroup;

constexpr size_t kWallGroupRows = 6;
constexpr size_t kIdleGroupsNamed = 4;
constexpr size_t kLockClassRows = 5;
constexpr size_t kPlaceRows = 3;
constexpr double kPlaceShareWorthARow = 0.05;

std::string time_and_share(std::string_view time, std::string_view share) {
  return fmt::format("  {:>11}  {:>6}  ", time, share);
}

std::string place_time_text(const model::Frames& frames, const PlaceTime& place) {
  return place.function ? place_text(frames, *place.function, place.line, place.callee)
                        : std::string(model::marker::kUnknownStack);
}

/// The heaviest place is always shown. `describe` gives a row's text.
template <typename Describe>
void add_places(const std::vector<PlaceTime>& places, Nanos whole, Lines& lines, Describe describe) {
  for (size_t i = 0; i < std::min(places.size(), kPlaceRows); ++i) {
    const double share = analysis::share(places[i].time, whole);
    if (i > 0 && share < kPlaceShareWorthARow) break;
    lines.row(time_and_share(format_duration(places[i].time), format_percent(share)) + "  ",
              describe(places[i]));
  }
}

/// `50.0% sleeping, 30.0% native, 20.0% running`
std::string state_shares(const WallGroup& group) {
  std::vector<size_t> states(group.states.size());
  std::iota(states.begin(), states.end(), 0);
  std::erase_if(states, [&](size_t state) { return group.states[state] == Nanos{}; });
  std::ranges::stable_sort(states, std::greater(), [&](size_t state) { return group.states[state]; });
  std::vector<std::string> parts;
  for (const size_t state : states) {
    parts.push_back(fmt::format("{} {}", format_percent(analysis::share(group.states[state], group.time)),
                                state_name(static_cast<model::ThreadState>(state))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

size_t thread_count(std::span<const WallGroup> groups) {
  size_t count = 0;
  for (const WallGroup& group : groups) count += group.pool.threads.size();
  return count;
}

void add_idle_groups(std::span<const WallGroup> idle, Lines& lines) {
  if (idle.empty()) return;
  const size_t named = std::min(idle.size(), kIdleGroupsNamed);
  std::vector<std::string> titles;
  for (const WallGroup& group : idle.first(named)) titles.push_back(group_title(group.pool));
  if (named < idle.size()) titles.push_back(format_count(thread_count(idle.subspan(named))) + " more");
  lines.paragraph("  ", fmt::format("Idle, always seen in the same wait: {}.", fmt::join(titles, ", ")),
                  kFaint);
}

nlohmann::ordered_json places_json(const model::Frames& frames, const std::vector<PlaceTime>& places,
                                   bool is_of_lock) {
  using Value = nlohmann::ordered_json;
  const auto name = [&](std::optional<model::FunctionId> id) {
    return id ? Value(frames[*id].name) : Value();
  };
  Value list = Value::array();
  for (const PlaceTime& place : places) {
    Value& row = list.emplace_back(Value{{"time_s", seconds(place.time)},
                                         {"method", name(place.function)},
                                         {"line", place.line != 0 ? Value(place.line) : Value()},
                                         {"callee", name(place.callee)}});
    if (is_of_lock) {
      row["thread"] = place.thread ? Value(*place.thread) : Value();
    } else {
      row["state"] = state_name(place.state);
    }
  }
  return list;
}

}  // namespace

void add_wall_time(const analysis::Report& report, Lines& lines) {
  const std::span groups(report.wall_groups);
  if (groups.empty()) return;
  const auto active = groups.first(std::ranges::count(groups, false, &WallGroup::is_idle));
  const size_t shown = std::min(active.size(), kWallGroupRows);
  lines.heading("Wall time", " (summed over a group's threads)");
  if (shown > 0) lines.row(time_and_share("Time", "Share"), "Thread, and where it did not run", kFaint);
  for (const WallGroup& group : active.first(shown)) {
    lines.row(time_and_share(format_duration(group.time), ""),
              fmt::format("{}: {}", group_title(group.pool), state_shares(group)), kStrong);
    add_places(group.waits, group.time, lines, [&](const PlaceTime& place) {
      return fmt::format("{:<8} {}", state_name(place.state), place_time_text(report.profile.frames, place));
    });
  }
  if (shown < active.size())
    lines.row(time_and_share("", ""), format_count(thread_count(active.subspan(shown)), "more thread"),
              kFaint);
  add_idle_groups(groups.subspan(active.size()), lines);
}

void add_lock_time(const analysis::Report& report, Lines& lines) {
  if (report.locks.empty()) return;
  const model::Frames& frames = report.profile.frames;
  const std::span locks(report.locks);
  const size_t shown = std::min(locks.size(), kLockClassRows);
  lines.heading("Locks", " (time waited, summed over the waiters)");
  lines.row(time_and_share("Time", "Share"), "Class of lock, who waited, and what the holder was doing",
            kFaint);
  for (const analysis::LockTime& lock : locks.first(shown)) {
    lines.row(time_and_share(format_duration(lock.waited), ""),
              fmt::format("{}: {} waited", lock_name(frames[lock.lock.name].name, lock.lock.is_monitor),
                          format_count(lock.waiter_count, "thread")),
              kStrong);
    for (const auto& [role, places] :
         {std::pair("waiter", &lock.waiters), std::pair("holder", &lock.holders)}) {
      add_places(*places, lock.waited, lines, [&, label = role](const PlaceTime& place) {
        return place.thread
                   ? fmt::format("{} {}: {}", label, printable(*place.thread), place_time_text(frames, place))
                   : fmt::format("{} unknown: the lock records none, or was changing hands", label);
      });
    }
  }
  Nanos rest{};
  for (const analysis::LockTime& lock : locks.subspan(shown)) rest += lock.waited;
  if (shown < locks.size())
    lines.row(time_and_share(format_duration(rest), ""), format_count(locks.size() - shown) + " more",
              kFaint);
}

nlohmann::ordered_json wall_json(const analysis::Report& report) {
  auto list = nlohmann::ordered_json::array();
  for (const WallGroup& group : report.wall_groups) {
    auto states = nlohmann::ordered_json::object();
    for (size_t state = 0; state < group.states.size(); ++state) {
      if (group.states[state] == Nanos{}) continue;
      states[fmt::format("{}_s", state_name(static_cast<model::ThreadState>(state)))] =
          seconds(group.states[state]);
    }
    list.push_back({{"name", group.pool.name},
                    {"threads", group.pool.threads.size()},
                    {"idle", group.is_idle},
                    {"time_s", seconds(group.time)},
                    {"states", std::move(states)},
                    {"waits", places_json(report.profile.frames, group.waits, /*is_of_lock=*/false)}});
  }
  return list;
}

nlohmann::ordered_json locks_json(const analysis::Report& report) {
  const model::Frames& frames = report.profile.frames;
  auto list = nlohmann::ordered_json::array();
  for (const analysis::LockTime& lock : report.locks) {
    list.push_back({{"class", frames[lock.lock.name].name},
                    {"monitor", lock.lock.is_monitor},
                    {"waited_s", seconds(lock.waited)},
                    {"threads", lock.waiter_count},
                    {"waiters", places_json(frames, lock.waiters, /*is_of_lock=*/true)},
                    {"holders", places_json(frames, lock.holders, /*is_of_lock=*/true)}});
  }
  return list;
}

}  // namespace vmscope::views
