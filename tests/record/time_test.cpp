// Whether time goes to the right threads and methods, against the threads' own CPU clocks.

#include <sstream>

#include "harness.h"

namespace vmscope::test {
namespace {

using namespace std::chrono_literals;
using model::ThreadKind;
using testing::IsEmpty;
using testing::Not;

class Time : public JdkTest {
 protected:
  void expect_the_measured_split(const Words& options, Start start, std::string_view engine) {
    const auto recording = record(jdk().command({"CpuSplit"}), options, start);
    EXPECT_EQ(recording->profile.origin.engine, engine);
    const auto all = recording->with("CpuSplit.divide");
    const Words measured = recording->printed("cpu");
    ASSERT_EQ(measured.size(), 6);
    double total = 0;
    for (const std::string& line : measured) total += std::stod(line.substr(line.rfind(' ')));
    for (const std::string& line : measured) {
      std::string thread;
      std::string method;
      double nanos = 0;
      std::istringstream(line) >> thread >> method >> nanos;
      const auto samples =
          recording->where([&](const Sampled& s) { return s.thread->name == thread && s.has(method); });
      // Against the measured total, so that weights that are all too high or too low fail too.
      EXPECT_NEAR(total_weight(samples).count() / total, nanos / total, tolerance(nanos / total, all.size()))
          << line;
    }
  }
};
VMSCOPE_ON_EVERY_JDK(Time);

TEST_P(Time, SplitsAsMeasuredWithTimersAttachedLate) {
  expect_the_measured_split(timer_options(), Start::kLate, "timer");
}

TEST_P(Time, SplitsAsMeasuredWithTimersWhenLaunched) {
  expect_the_measured_split(timer_options(), Start::kLaunched, "timer");
}

TEST_P(Time, SplitsAsMeasuredWithPerfAttachedLate) {
  VMSCOPE_NEEDS_PERF();
  expect_the_measured_split({"-i", "1ms", "--no-agent"}, Start::kLate, "perf");
}

TEST_P(Time, SplitsAsMeasuredWithPerfWhenLaunched) {
  VMSCOPE_NEEDS_PERF();
  expect_the_measured_split({"-i", "1ms", "--no-agent"}, Start::kLaunched, "perf");
}

TEST_P(Time, GoesToTheJvmsOwnThreadsToo) {
  const auto recording = record(jdk().command({"-XX:+UseParallelGC", "-Xmn32m", "Stresses", "allocate"}),
                                timer_options(), Start::kLaunched);
  for (const ThreadKind kind : {ThreadKind::kGc, ThreadKind::kCompiler}) {
    const auto samples = recording->where([&](const Sampled& s) { return s.thread->kind == kind; });
    EXPECT_THAT(samples, Not(IsEmpty())) << static_cast<int>(kind);
    for (const Sampled& sample : samples) ASSERT_TRUE(sample.is_whole()) << sample.text();
  }
}

TEST_P(Time, GoesToAThreadsFullNameWhateverTheHeapsLayout) {
  std::vector<Words> layouts = {{"-XX:+UseG1GC"}, {"-XX:+UseSerialGC", "-XX:-UseCompressedOops"}};
  if (jdk().version >= 17) layouts.insert(layouts.end(), {{"-XX:+UseZGC"}, {"-XX:+UseShenandoahGC"}});
  if (jdk().version == 21) layouts.push_back({"-XX:+UseZGC", "-XX:+ZGenerational"});
  if (jdk().version >= 25) layouts.push_back({"-XX:+UseCompactObjectHeaders"});
  for (const Words& layout : layouts) {
    if (run(jdk().command(layout + Words{"-version"})).status != 0) continue;  // Not in this build.
    const auto recording = record(jdk().command(layout + Words{"Stresses", "allocate"}), timer_options());
    const auto samples = recording->with("Stresses.allocate");
    ASSERT_THAT(samples, Not(IsEmpty()));
    EXPECT_EQ(samples[0].thread->name, "a long name with é, 世 and 😀") << layout.back();
  }
}

TEST_P(Time, OfAJvmThatLivesFor200MsIsAllNamed) {
  const TempDir folder;
  const Result result = run(Words{vmscope_path(), "record", "-o", folder / "r.vmscope", "--"} +
                            jdk().command({"Stresses", "short-life"}));
  ASSERT_EQ(result.status, 0) << result.err;
  const Recording recording(folder / "r.vmscope");
  EXPECT_EQ(recording.profile.totals.lost_samples, 0);
  EXPECT_THAT(recording.profile.notes, IsEmpty());
  EXPECT_THAT(recording.profile.origin.runtime, testing::StartsWith("HotSpot "));
  for (const Sampled& sample : recording.samples) EXPECT_TRUE(sample.is_whole()) << sample.text();
  const auto in_main = recording.with("Stresses.burnFor");
  ASSERT_THAT(in_main, Not(IsEmpty()));
  EXPECT_EQ(in_main[0].thread->name, "main");
}

class BriefThreads : public DefaultJdkTest {
 protected:
  static constexpr int kThreads = 1000;

  /// The time that the samples give threads of 2 ms, over the time that they measured.
  double sampled_share(const Words& options) {
    const auto recording =
        record(jdk().command({"Stresses", "brief-threads", std::to_string(kThreads), "2000000"}), options);
    const auto samples =
        recording->where([](const Sampled& s) { return s.thread->name.starts_with("brief-"); });
    EXPECT_GT(recording->with("Stresses.briefWork").size(), samples.size() * 3 / 4);
    return total_weight(samples).count() / std::stod(recording->printed("cpu").at(0));
  }
};

TEST_F(BriefThreads, GetTheirShareFromTimers) {
  // A tick finds each thread with this chance, or for certain.
  const double chance = std::min(0.9, 1.0 * 2ms / os::kernel_tick());
  EXPECT_NEAR(sampled_share({}), 1, tolerance(chance, kThreads) / chance);
}

TEST_F(BriefThreads, DoNotDistortALongThreadsTimeUnderPerfEvents) {
  VMSCOPE_NEEDS_PERF();
  const auto recording = record(jdk().command({"Stresses", "beside-brief-threads"}), {"--no-agent"});
  // Sampling is periodic, so all that can be off is a period on each CPU at each change of period.
  EXPECT_NEAR(total_weight(recording->with("Stresses.steadyWork")) / 1ms, 1000, 100);
}

TEST_F(BriefThreads, GetMostOfTheirShareFromPerfEvents) {
  VMSCOPE_NEEDS_PERF();
  // The first batch's threads get nothing, and each loses up to an eighth after its last sample on each CPU.
  EXPECT_THAT(sampled_share({"--no-agent"}), testing::AllOf(testing::Gt(0.75), testing::Lt(1.1)));
}

}  // namespace
}  // namespace vmscope::test
