#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/dump_report.h"
#include "os/error.h"

namespace vmscope::analysis {
namespace {

using namespace std::chrono_literals;
using model::LockUse;
using model::ThreadState;
using testing::ElementsAre;
using testing::IsEmpty;
using Locks = model::ThreadDump::Locks;
using Owner = WantedLock::Owner;
using enum LockUse::Kind;

const std::string kReentrant = "java.util.concurrent.locks.ReentrantLock$NonfairSync";

LockUse use(LockUse::Kind kind, uint64_t object, std::string type = "") {
  return {kind, 0, object, std::move(type)};
}

class Dump : public testing::Test {
 protected:
  Dump() { profile.dumps.push_back({.locks = Locks::kAll}); }

  model::ThreadDump& dump() { return profile.dumps.back(); }
  Blocking blocking() { return find_blocking(profile, dump()); }

  model::StackId stack(const std::string& method) {
    const model::FunctionId function = profile.frames.intern(model::Function{method});
    return profile.stacks.intern(model::Stacks::kEmpty, profile.frames.intern(model::Frame{function}));
  }

  model::DumpedThread& add(ThreadState state, std::vector<LockUse> locks, const std::string& method = "A.a") {
    const size_t id = dump().threads.size();
    dump().threads.push_back({.name = "t-" + std::to_string(id),
                              .java_id = id,
                              .state = state,
                              .stack = stack(method),
                              .locks = std::move(locks)});
    return dump().threads.back();
  }

  model::Profile profile;
};

TEST_F(Dump, ThreadsBehindADeadlockAreNotInIt) {
  add(ThreadState::kBlocked, {use(kEntering, 1)});
  add(ThreadState::kParked, {use(kParkedOn, 2, kReentrant), use(kLocked, 1)});
  add(ThreadState::kBlocked, {use(kEntering, 1), use(kOwned, 2, kReentrant)});
  const Blocking found = blocking();
  EXPECT_THAT(found.deadlocks, ElementsAre(ElementsAre(1, 2)));
  EXPECT_EQ(found.threads[1].behind, 1);
  EXPECT_THAT(found.roots, IsEmpty());
}

TEST_F(Dump, ALockWithTwoClaimsMakesNoDeadlock) {
  add(ThreadState::kBlocked, {use(kEntering, 1), use(kLocked, 2)});
  add(ThreadState::kBlocked, {use(kEntering, 2), use(kLocked, 1)});
  add(ThreadState::kRunning, {use(kLocked, 1)});
  const Blocking found = blocking();
  EXPECT_THAT(found.deadlocks, IsEmpty());
  EXPECT_EQ(found.locks[0].owner, Owner::kDisputed);
  EXPECT_EQ(found.locks[0].behind, 2);
}

TEST_F(Dump, ObjectWaitGivesUpOnlyItsOwnMonitor) {
  add(ThreadState::kWaiting, {use(kWaitingOn, 1), use(kLocked, 2), use(kLocked, 1)});
  add(ThreadState::kWaiting, {use(kWaitingOn, 0), use(kLocked, 1)});
  add(ThreadState::kBlocked, {use(kLocked, 1)}, "java.lang.Object.wait0");
  add(ThreadState::kBlocked, {use(kEntering, 2), use(kLocked, 1)});
  const Blocking found = blocking();
  EXPECT_FALSE(found.threads[0].wants || found.threads[1].wants);
  EXPECT_EQ(found.blocked_by(2), 3);
  EXPECT_EQ(found.blocked_by(3), 0);
}

TEST_F(Dump, TellsNoOwnerFromAnUnknownOne) {
  add(ThreadState::kParked, {use(kParkedOn, 1, "java.util.concurrent.Semaphore$FairSync")});
  add(ThreadState::kParked,
      {use(kParkedOn, 2, "java.util.concurrent.locks.ReentrantReadWriteLock$FairSync")});
  add(ThreadState::kParked, {use(kParkedOn, 3, kReentrant)});
  add(ThreadState::kBlocked, {use(kEntering, 4)});
  add(ThreadState::kParked,
      {use(kParkedOn, 5, "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject")});
  const auto owners = [&] {
    std::vector<Owner> list;
    for (const WantedLock& lock : blocking().locks) list.push_back(lock.owner);
    return list;
  };
  EXPECT_THAT(owners(), ElementsAre(Owner::kNone, Owner::kNone, Owner::kUnlisted, Owner::kUnlisted));
  dump().locks = Locks::kMonitors;
  EXPECT_THAT(owners(), ElementsAre(Owner::kNone, Owner::kNotTold, Owner::kNotTold, Owner::kUnlisted));
}

TEST_F(Dump, ClassInitialisersCanDeadlock) {
  add(ThreadState::kRunning, {use(kClassInit, 0, "B")}, "A.<clinit>");
  add(ThreadState::kRunning, {use(kClassInit, 0, "A")}, "B.<clinit>");
  EXPECT_THAT(blocking().deadlocks, ElementsAre(ElementsAre(0, 1)));
}

TEST_F(Dump, AChainMayBeAsLongAsTheDump) {
  constexpr uint32_t kLength = 20'000;
  add(ThreadState::kRunning, {use(kLocked, 1)});
  for (uint32_t i = 1; i <= kLength; ++i)
    add(ThreadState::kBlocked, {use(kEntering, i), use(kLocked, i + 1)});
  const Blocking found = blocking();
  ASSERT_EQ(found.roots.size(), 1);
  EXPECT_EQ(found.roots[0].thread, 0);
  EXPECT_EQ(found.roots[0].behind, kLength);
}

TEST_F(Dump, ASelectionKeepsWhatBlocksIt) {
  add(ThreadState::kRunning, {use(kLocked, 1)});
  add(ThreadState::kBlocked, {use(kEntering, 1)});
  add(ThreadState::kBlocked, {use(kEntering, 1)});
  EXPECT_THAT(DumpReport(profile, "-2").dumps[0].shown, ElementsAre(0, 2));
  EXPECT_THROW(DumpReport(profile, "-3"), Error);
}

TEST_F(Dump, GroupsNeedTheSamePoolStackAndState) {
  add(ThreadState::kParked, {});
  add(ThreadState::kParked, {});
  add(ThreadState::kParked, {}, "A.b");
  add(ThreadState::kRunning, {});
  add(ThreadState::kParked, {}).name = "other";
  std::vector<std::string> names;
  for (const StackGroup& group : group_by_stack(dump(), DumpReport(profile).dumps[0].shown))
    names.push_back(group.name);
  EXPECT_THAT(names, ElementsAre("t-*", "t-2", "t-3", "other"));
}

TEST_F(Dump, ASeriesTellsWhoStayedAndWhoUsedCpu) {
  add(ThreadState::kRunning, {}).cpu = 1s;
  add(ThreadState::kRunning, {}).cpu = 5s;
  profile.dumps.resize(3, model::ThreadDump(dump()));
  profile.dumps[1].threads[1].stack = stack("A.b");
  dump().threads[0].name = "renamed";
  dump().threads[0].cpu = 3s;
  add(ThreadState::kRunning, {}).cpu = 9s;
  const Series series = DumpReport(profile).series.value();
  EXPECT_THAT(series.unmoved, ElementsAre(0));
  ASSERT_EQ(series.cpu.size(), 2);
  EXPECT_EQ(series.cpu[0].thread->name, "renamed");
  EXPECT_EQ(series.cpu[0].used, 2s);
}

}  // namespace
}  // namespace vmscope::analysis
