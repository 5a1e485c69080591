#include "analysis/waiting.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/place.h"

namespace vmscope::analysis {
namespace {

/// Sums time by place. Stacks are walked only at the end, and each only once.
class PlaceTally {
 public:
  /// `pool` must outlive the tally.
  void add(Nanos time, model::StackId stack, model::ThreadState state, const ThreadGroup* pool) {
    times_[{stack, state, pool}] += time;
  }

  /// With `by_callee`, what a function calls tells its places apart.
  std::vector<PlaceTime> places(const model::Profile& profile, bool by_callee) const {
    using Function = std::optional<model::FunctionId>;
    std::map<std::tuple<Function, Function, model::ThreadState, const ThreadGroup*>, PlaceTime> sums;
    for (const auto& [key, time] : times_) {
      const auto& [stack, state, pool] = key;
      const StackPlace place = stack_place(profile, stack);
      PlaceTime first{.callee = place.callee, .state = state};
      if (pool != nullptr) first.thread = pool->name;
      if (place.frame) {
        first.function = profile.frames[*place.frame].function;
        first.line = profile.frames[*place.frame].line;
      }
      PlaceTime& sum =
          sums.try_emplace({first.function, by_callee ? first.callee : std::nullopt, state, pool}, first)
              .first->second;
      sum.time += time;
      if (sum.line != first.line) sum.line = 0;
      if (sum.callee != first.callee) sum.callee.reset();
    }
    std::vector<PlaceTime> places;
    for (auto& [key, sum] : sums) places.push_back(std::move(sum));
    std::ranges::stable_sort(places, std::greater(), &PlaceTime::time);
    return places;
  }

 private:
  std::map<std::tuple<model::StackId, model::ThreadState, const ThreadGroup*>, Nanos> times_;
};

struct ThreadWall {
  size_t stretches = 0;
  StateTimes states{};
  Nanos parked_on_locks{};

  Nanos in(model::ThreadState state) const { return states[model::index(state)]; }
  Nanos wanting_to_run() const {
    return in(model::ThreadState::kRunning) + in(model::ThreadState::kBlocked) + parked_on_locks;
  }
  bool is_idle() const { return stretches == 1 && wanting_to_run() == Nanos{}; }
};

std::vector<WallGroup> form_wall_groups(const model::Profile& profile,
                                        const model::Table<model::ThreadId, ThreadWall>& walls) {
  std::vector<WallGroup> groups;
  for (const bool is_idle : {false, true}) {
    std::vector<model::ThreadId> threads;
    for (uint32_t i = 0; i < walls.size(); ++i) {
      const ThreadWall& wall = walls[model::ThreadId{i}];
      if (wall.stretches > 0 && wall.is_idle() == is_idle) threads.push_back(model::ThreadId{i});
    }
    for (ThreadGroup& pool : form_groups(profile, threads))
      groups.push_back({.pool = std::move(pool), .is_idle = is_idle});
  }
  for (WallGroup& group : groups) {
    for (const model::ThreadId thread : group.pool.threads) {
      const ThreadWall& wall = walls[thread];
      if (!group.is_idle) group.engaged += wall.wanting_to_run() + wall.in(model::ThreadState::kNative);
      for (size_t state = 0; state < wall.states.size(); ++state) {
        group.states[state] += wall.states[state];
        group.time += wall.states[state];
      }
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const WallGroup& group) {
    return std::tuple(!group.is_idle, group.engaged, group.time);
  });
  return groups;
}

}  // namespace

std::vector<WallGroup> wall_groups(const model::Profile& profile) {
  const std::vector<WallStretch> stretches = wall_stretches(profile);
  model::Table<model::ThreadId, ThreadWall> walls(profile.threads.size());
  for (const WallStretch& stretch : stretches) {
    ++walls[stretch.thread].stretches;
    walls[stretch.thread].states[model::index(stretch.state)] += stretch.duration;
  }
  for (const model::LockWait& wait : profile.activity.lock_waits) {
    if (!wait.is_monitor) walls[wait.thread].parked_on_locks += wait.duration;
  }
  std::vector<WallGroup> groups = form_wall_groups(profile, walls);

  std::vector<PlaceTally> tallies(groups.size());
  model::Table<model::ThreadId, PlaceTally*> tally_of(profile.threads.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    for (const model::ThreadId thread : groups[i].pool.threads) tally_of[thread] = &tallies[i];
  }
  for (const WallStretch& stretch : stretches) {
    if (stretch.state != model::ThreadState::kRunning)
      tally_of[stretch.thread]->add(stretch.duration, stretch.stack, stretch.state, nullptr);
  }
  for (size_t i = 0; i < groups.size(); ++i) groups[i].waits = tallies[i].places(profile, /*by_callee=*/true);
  return groups;
}

std::vector<LockTime> lock_times(const model::Profile& profile) {
  std::map<uint32_t, std::vector<const model::LockWait*>> by_class;
  for (const model::LockWait& wait : profile.activity.lock_waits)
    by_class[LockClass{wait.lock, wait.is_monitor}.category()].push_back(&wait);

  std::vector<LockTime> locks;
  for (const auto& [category, waits] : by_class) {
    boost::unordered_flat_set<model::ThreadId> waiting, involved;
    for (const model::LockWait* wait : waits) {
      waiting.insert(wait->thread);
      involved.insert({wait->thread, wait->holder.value_or(wait->thread)});
    }
    std::vector<model::ThreadId> threads(involved.begin(), involved.end());
    std::ranges::sort(threads);
    const std::vector<ThreadGroup> pools = form_groups(profile, threads);
    boost::unordered_flat_map<model::ThreadId, const ThreadGroup*> pool_of;
    for (const ThreadGroup& pool : pools) {
      for (const model::ThreadId thread : pool.threads) pool_of[thread] = &pool;
    }

    LockTime& lock =
        locks.emplace_back(LockTime{.lock = LockClass::of(category), .waiter_count = waiting.size()});
    PlaceTally waiters, holders;
    for (const model::LockWait* wait : waits) {
      lock.waited += wait->duration;
      waiters.add(wait->duration, wait->stack, {}, pool_of[wait->thread]);
      holders.add(wait->duration, wait->holder_stack, {}, wait->holder ? pool_of[*wait->holder] : nullptr);
    }
    lock.waiters = waiters.places(profile, /*by_callee=*/false);
    lock.holders = holders.places(profile, /*by_callee=*/true);
  }
  std::ranges::stable_sort(locks, std::greater(), &LockTime::waited);
  return locks;
}

}  // namespace vmscope::analysis
