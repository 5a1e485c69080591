#pragma once

#include "support/sketch.h"

namespace vmscope::test {

/// 10 s, with a look every 100 ms.
///
///     loader     runs for 2 s, sleeps for 6 s with the cache's monitor, and ends
///     worker-1   is blocked on that monitor from 2 s to 8 s, and otherwise reads a socket
///     worker-2   starts at 4 s, is blocked until 8 s, parks on a semaphore for 1 s, then runs in an unknown
///     place idle-N     wait for work throughout
///
/// The holder's stack is unknown for the last second of worker-2's wait for the monitor.
inline model::Profile contended_shop(uint32_t idle_threads = 3) {
  using namespace std::chrono_literals;
  using enum model::ThreadState;
  constexpr auto kJava = model::FrameKind::kOptimized;
  constexpr const char* kPark = "jdk.internal.misc.Unsafe.park";
  model::Profile profile = sketch({{"loader", {"run", {"Cache.load", kJava, 10}}, 10ms, 200}});
  profile.totals.duration = 10s;
  const model::ThreadId loader{0};
  const auto first = profile.threads.add({.name = "worker-1"});
  const auto second = profile.threads.add({.name = "worker-2"});
  const auto load = profile.cpu_samples[0].stack;
  const auto sleep = sketch_stack(profile, {"run", {"Cache.load", kJava, 12}, "java.lang.Thread.sleep"});
  const auto get = sketch_stack(profile, {"run", {"Cache.get", kJava, 20}});
  const auto read = sketch_stack(profile, {"run", "java.net.Socket.read", "sun.nio.ch.Net.poll"});
  const auto acquire = sketch_stack(profile, {"run", "java.util.concurrent.Semaphore.acquire", kPark});
  const auto take = sketch_stack(profile, {"java.lang.Thread.run", "java.util.concurrent.DelayQueue.take",
                                           "java.util.concurrent.locks.LockSupport.park", kPark});

  model::ThreadActivity& activity = profile.activity;
  activity = {.wall_interval = 100ms, .lock_interval = 100ms, .has_thread_events = true};
  for (uint32_t i = 0; i < idle_threads; ++i)
    activity.wall.push_back({0s, profile.threads.add({.name = "idle-" + std::to_string(i)}), kParked, take});
  activity.wall.insert(activity.wall.end(), {{0s, loader, kRunning, load},
                                             {0s, first, kNative, read},
                                             {2s, loader, kSleeping, sleep},
                                             {2s, first, kBlocked, get},
                                             {4s, second, kBlocked, get},
                                             {8s, loader},
                                             {8s, first, kNative, read},
                                             {8s, second, kParked, acquire},
                                             {9s, second, kRunning}});
  const auto cache = profile.frames.intern(model::Function{"Cache"});
  const auto semaphore = profile.frames.intern(model::Function{"java.util.concurrent.Semaphore$NonfairSync"});
  activity.lock_waits = {{2s, 6s, first, get, cache, true, loader, sleep},
                         {4s, 3s, second, get, cache, true, loader, sleep},
                         {7s, 1s, second, get, cache, true, loader},
                         {8s, 1s, second, acquire, semaphore}};
  activity.events = {{4s, second, model::ThreadEvent::Kind::kStart, "worker-2"},
                     {8s, loader, model::ThreadEvent::Kind::kEnd}};
  return profile;
}

/// Adds a dump in which two threads hold one monitor each, and want the other's.
inline void add_deadlock(model::Profile& profile, const std::string& left, const std::string& right) {
  using Kind = model::LockUse::Kind;
  const auto member = [&](const std::string& name, uint64_t held, uint64_t wanted) {
    return model::DumpedThread{
        .name = name,
        .state = model::ThreadState::kBlocked,
        .stack = sketch_stack(profile, {"Bank.transfer"}),
        .locks = {{Kind::kEntering, 0, wanted, "Account"}, {Kind::kLocked, 0, held, "Account"}}};
  };
  profile.dumps.push_back({.time = profile.totals.duration,
                           .locks = model::ThreadDump::Locks::kAll,
                           .threads = {member(left, 1, 2), member(right, 2, 1)}});
}

}  // namespace vmscope::test
