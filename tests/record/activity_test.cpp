// The wall, lock and thread events, against the program's own clocks.

#include <map>
#include <sstream>

#include "harness.h"

namespace vmscope::test {
namespace {

using namespace model;
using namespace std::chrono_literals;

constexpr Nanos kInterval = 5ms;
const Words kOften = {"--wall-interval", "5ms"};

bool has_frame(const Profile& profile, StackId stack, std::string_view name) {
  return std::ranges::any_of(profile.stacks.root_first(stack),
                             [&](FrameId frame) { return profile.frames.name(frame) == name; });
}

using Activity = JdkTest;
VMSCOPE_ON_EVERY_JDK(Activity);

TEST_P(Activity, WallTimeHasTheSharesThatAThreadMeasuresAndWakesNobody) {
  const auto recording = record(jdk().command({"ThreadWork", "shares", "1500"}), kOften);
  const Profile& profile = recording->profile;
  std::map<ThreadState, Nanos> times;
  std::optional<WallChange> last;
  size_t rows = 0;
  for (const WallChange& change : profile.activity.wall) {
    if (profile.threads[change.thread].name != "worker") continue;
    if (last && last->state) times[*last->state] += change.time - last->time;
    last = change;
    ++rows;
    if (change.state == ThreadState::kSleeping) {
      EXPECT_TRUE(has_frame(profile, change.stack, "java.lang.Thread.sleep"));
    }
  }
  std::array<double, 3> spent{};
  std::istringstream(recording->printed("spent").at(0)) >> spent[0] >> spent[1] >> spent[2];
  const double total = spent[0] + spent[1] + spent[2];
  // On a busy machine there are fewer looks than the interval promises, but never fewer than changes.
  const std::array states = {ThreadState::kSleeping, ThreadState::kRunning, ThreadState::kNative};
  for (size_t i = 0; i < states.size(); ++i)
    EXPECT_NEAR(static_cast<double>(times[states[i]].count()) / total, spent[i] / total,
                tolerance(spent[i] / total, rows))
        << i;
  EXPECT_GT(rows, 50);

  ASSERT_GE(recording->printed("timed").size(), 10);
  for (const std::string& milliseconds : recording->printed("timed")) EXPECT_GE(std::stoi(milliseconds), 198);
}

TEST_P(Activity, LockWaitsAreChargedToWhatTheSlowHolderWasDoing) {
  const auto recording = record(jdk().command({"ThreadWork", "contention", "1000"}), kOften);
  const Profile& profile = recording->profile;
  for (const bool is_monitor : {true, false}) {
    Nanos all{}, blamed{};
    for (const LockWait& wait : profile.activity.lock_waits) {
      if (wait.is_monitor != is_monitor ||
          !profile.threads[wait.thread].name.starts_with(is_monitor ? "quick-monitor" : "quick-lock"))
        continue;
      all += wait.duration;
      if (!has_frame(profile, wait.holder_stack,
                     is_monitor ? "ThreadWork.slowSleep" : "ThreadWork.slowCompute"))
        continue;
      blamed += wait.duration;
      EXPECT_EQ(profile.threads[wait.holder.value()].name, is_monitor ? "slow-monitor" : "slow-lock");
      EXPECT_EQ(profile.frames[wait.lock].name,
                is_monitor ? "java.lang.Object" : "java.util.concurrent.locks.ReentrantLock$NonfairSync");
    }
    // The recording is a little longer than the program's own count.
    const Nanos waited(std::stoll(recording->printed(is_monitor ? "monitor" : "lock").at(0)));
    EXPECT_GT(1.0 * all / waited, 1 - tolerance(0.5, 100)) << is_monitor;
    EXPECT_LT(all, 5 * (profile.totals.duration + kInterval));
    if (is_monitor || !perf_absence()) {
      EXPECT_GT(1.0 * blamed / all, 0.8) << is_monitor;
    }
  }
}

TEST_P(Activity, SamplesAreCreditedToTheirVirtualThread) {
  if (jdk().version < 21) GTEST_SKIP() << "no virtual threads";
  const auto recording = record(jdk().command({"ThreadWork", "virtual", "800"}), timer_options());
  for (const std::string name : {"first", "second"}) {
    const auto samples = recording->with("ThreadWork." + name + "Work");
    const auto credited =
        std::ranges::count_if(samples, [&](const Sampled& sample) { return sample.thread->name == name; });
    EXPECT_GT(credited, std::max<size_t>(samples.size() * 3 / 4, 10));
    for (const Sampled& sample : samples)
      ASSERT_THAT(sample.thread->name, testing::AnyOf(name, testing::StartsWith("ForkJoinPool")));
  }
}

using ActivityOnce = DefaultJdkTest;

TEST_F(ActivityOnce, WaitsThatBeganBeforeTheAttachCount) {
  const TempDir folder;
  Child jvm(jdk().command({"Blocking", "chain=10"}));
  jvm.wait_for_line("ready");
  ASSERT_EQ(start_recorder(jvm.pid(), folder / "r.vmscope", {"-d", "500ms"})->wait(), 0);
  const Recording recording(folder / "r.vmscope");
  const Profile& profile = recording.profile;
  std::map<std::string, Nanos> by_holder;
  for (const LockWait& wait : profile.activity.lock_waits)
    by_holder[profile.threads[wait.holder.value()].name] += wait.duration;
  EXPECT_EQ(by_holder.size(), 3);
  EXPECT_EQ(by_holder["chain-outer"], 10 * by_holder["chain-root"]);
  EXPECT_EQ(by_holder["chain-middle"], by_holder["chain-root"]);
  EXPECT_GT(by_holder["chain-root"], profile.totals.duration / 2);
  EXPECT_EQ(profile.dumps.size(), 2);
}

TEST_F(ActivityOnce, ThreadsStartEndAndAreRenamed) {
  for (const Words& options : {Words(), Words{"--no-agent"}}) {
    if (!options.empty() && perf_absence()) continue;
    const auto recording = record(jdk().command({"ThreadWork", "lives", "1600"}), options);
    std::map<ThreadId, std::string> lives;
    for (const ThreadEvent& event : recording->profile.activity.events)
      lives[event.thread] +=
          event.kind == ThreadEvent::Kind::kEnd
              ? "end"
              : (event.kind == ThreadEvent::Kind::kStart ? "start " : "rename ") + event.name + "; ";
    std::map<std::string, int> counts;
    for (const auto& [thread, life] : lives) ++counts[life];
    EXPECT_EQ(counts["start brief; end"], 20) << testing::PrintToString(counts);
    EXPECT_EQ(counts["start before; rename after, with a name that is long; end"], 1)
        << testing::PrintToString(counts);
  }
}

}  // namespace
}  // namespace vmscope::test
