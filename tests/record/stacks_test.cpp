// Whether stacks are right, against what the JVM and the class files say.

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "bytecode_calls.h"

namespace vmscope::test {
namespace {

using model::FrameKind;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Words compile_command(const std::string& command) {
  return {"-XX:CompileCommand=quiet", "-XX:CompileCommand=" + command};
}

/// The callers of Probe.hit, as Probe prints them. A Java stack trace hides the classes behind lambdas.
std::set<std::string> stacks_of_probe(const Recording& recording) {
  std::set<std::string> stacks;
  for (const Sampled& sample : recording.with("Probe.hit")) {
    std::string stack;
    for (size_t i = 0; sample.names[i] != "Probe.hit"; ++i) {
      if (sample.names[i].find("$$Lambda") == std::string::npos)
        stack += fmt::format("{}:{};", sample.names[i], sample.frames[i].line);
    }
    if (sample.is_whole()) stacks.insert(stack);
  }
  return stacks;
}

std::set<std::string> stacks_by_the_jvm(const Recording& recording) {
  const Words printed = recording.printed("stack");
  return {printed.begin(), printed.end()};
}

std::set<FrameKind> kinds_of(const Recording& recording, std::string_view prefix) {
  std::set<FrameKind> kinds;
  for (const Sampled& sample : recording.samples) {
    for (size_t i = 0; i < sample.names.size(); ++i) {
      if (sample.names[i].starts_with(prefix)) kinds.insert(sample.frames[i].kind);
    }
  }
  return kinds;
}

/// That at most `share` of the application's stacks are broken, as far as this many samples can tell.
void expect_whole(const Recording& recording, double share) {
  const auto all =
      recording.where([](const Sampled& s) { return s.thread->kind == model::ThreadKind::kApplication; });
  Words broken;
  for (const Sampled& sample : all) {
    // Before any Java code runs, this frame has a page that is never touched, where perf events stop copying.
    const bool creates_the_vm = sample.text().starts_with("[truncated];Threads::create_vm;");
    if (!sample.is_whole() && !creates_the_vm) broken.push_back(sample.text());
  }
  ASSERT_GT(all.size(), 50);
  EXPECT_LE(1.0 * broken.size() / all.size(), share + tolerance(share, all.size()))
      << testing::PrintToString(broken);
}

class Stacks : public JdkTest {
 protected:
  std::unique_ptr<Recording> record_call_sites(const Words& tier) {
    auto recording = record(jdk().command(Words{"-Xbatch"} + compile_command("dontinline,Probe::hit") + tier +
                                          Words{"CallSites"}),
                            kPerfOptions);
    EXPECT_EQ(stacks_by_the_jvm(*recording).size(), 7);
    EXPECT_EQ(stacks_of_probe(*recording), stacks_by_the_jvm(*recording));
    expect_whole(*recording, 0.001);
    return recording;
  }
};
VMSCOPE_ON_EVERY_JDK(Stacks);

TEST_P(Stacks, EqualTheJvmsOwnWhenInterpreted) {
  const auto recording = record_call_sites({"-Xint"});
  EXPECT_EQ(kinds_of(*recording, "CallSites"), std::set{FrameKind::kInterpreted});
  EXPECT_THAT(recording->with("CallSites$$Lambda.take"), testing::Not(IsEmpty()))
      << "the name holds no number or address";
}

TEST_P(Stacks, EqualTheJvmsOwnInC1Code) {
  const auto recording = record_call_sites({"-XX:TieredStopAtLevel=1"});
  EXPECT_THAT(kinds_of(*recording, "CallSites.small"), Contains(FrameKind::kInlined));
  EXPECT_THAT(kinds_of(*recording, "CallSites.drive"), Contains(FrameKind::kBaseline))
      << "compiled on the stack";
}

TEST_P(Stacks, EqualTheJvmsOwnInC2Code) {
  const auto recording = record_call_sites({"-XX:-TieredCompilation"});
  EXPECT_THAT(kinds_of(*recording, "CallSites.small"), Contains(FrameKind::kInlined));
  EXPECT_THAT(kinds_of(*recording, "CallSites.drive"), Contains(FrameKind::kOptimized))
      << "compiled on the stack";
}

TEST_P(Stacks, EqualTheJvmsOwnThroughADeoptimizedFrame) {
  const auto recording =
      record(jdk().command(Words{"-Xbatch", "-XX:-TieredCompilation", "-XX:+PrintCompilation"} +
                           compile_command("exclude,Deoptimized::inner") +
                           compile_command("exclude,Deoptimized::main") +
                           compile_command("dontinline,Probe::hit") + Words{"Deoptimized"}),
             timer_options());
  ASSERT_THAT(recording->out, testing::ContainsRegex("Deoptimized::outer[^\n]*made not entrant"));
  EXPECT_EQ(stacks_of_probe(*recording), stacks_by_the_jvm(*recording));
  EXPECT_THAT(kinds_of(*recording, "Deoptimized.outer"), Contains(FrameKind::kOptimized));
  EXPECT_THAT(kinds_of(*recording, "Deoptimized$Only.call"), Contains(FrameKind::kInlined));
  expect_whole(*recording, 0.001);
}

TEST_P(Stacks, HoldOnlyCallsThatTheCodeMakes) {
  VMSCOPE_NEEDS_PERF();
  for (const Words& tier : {Words{"-XX:-Inline"}, Words{"-XX:-Inline", "-XX:TieredStopAtLevel=3"}, Words{}}) {
    SCOPED_TRACE(testing::PrintToString(tier));
    const auto recording =
        record(jdk().command(tier + compile_command("exclude,CallGraph::interpreted*") + Words{"CallGraph"}),
               {"-i", "100us"});
    const CallCheck check = check_calls(*recording, "CallGraph", default_jdk(), classpath());
    EXPECT_GT(check.distinct_calls, 20);
    EXPECT_THAT(check.impossible, IsEmpty());
    for (const Sampled& sample : recording->with("CallGraph.round")) {
      ASSERT_THAT(sample.text(),
                  testing::AnyOf(StartsWith("CallGraph.main;CallGraph.round;"), StartsWith("[")));
    }
    expect_whole(*recording, 0.001);
  }
}

TEST_P(Stacks, AreWholeAtDepth2000WithTheAgent) {
  for (const Words& options : {timer_options(), kPerfOptions}) {
    const auto recording = record(jdk().command({"Stresses", "deep"}), options);
    const auto samples = recording->with("Stresses.burnFor");
    EXPECT_GT(samples.size(), 10);
    for (const Sampled& sample : samples) {
      ASSERT_EQ(sample.names[0], "Stresses.main");
      ASSERT_EQ(std::count(sample.names.begin(), sample.names.end(), "Stresses.descend"), 2000);
    }
    const auto all = total_weight(recording->samples);
    EXPECT_NEAR(1.0 * all / recording->profile.totals.process_cpu, 1, 0.1)
        << "no time is lost or counted twice";
  }
}

TEST_P(Stacks, CrossBetweenJavaAndNativeCode) {
  for (const Words& options : {timer_options(), kPerfOptions}) {
    const auto recording = record(jdk().command({"NativeCalls", VMSCOPE_NATIVE_CALLS, "stacks"}), options);
    const auto expect_all = [&](std::string_view name, const auto& matcher) {
      const auto samples = recording->with(name);
      EXPECT_THAT(samples, testing::Not(IsEmpty())) << name;
      for (const Sampled& sample : samples) ASSERT_THAT(sample.text(), matcher);
    };
    const std::string entry = "NativeCalls.main;NativeCalls.callBack;Java_NativeCalls_callBack;";
    expect_all("sample::poll_clock<5>", StartsWith(entry + "sample::poll_clock<5>;"));
    expect_all("bare_loop",
               testing::MatchesRegex(entry +
                                     "sample::call_java;.*jni_CallStaticVoidMethodV;.*JavaCalls::call_helper;"
                                     "NativeCalls.calledBack;NativeCalls.withoutUnwindTables;Java_"
                                     "NativeCalls_withoutUnwindTables;bare_loop;"));
    expect_all("NativeCalls.calledFromNativeThread", HasSubstr("sample::thread_main;sample::call_java;"));
    const auto in_libc = recording->where([&](const Sampled& sample) {
      return sample.has("sample::poll_clock<5>") && sample.has("clock_gettime");
    });
    EXPECT_THAT(in_libc, testing::Not(IsEmpty()));
    // On a stack that is not the thread's own, the agent copies nothing.
    if (options == timer_options()) {
      const auto cut = recording->where([](const Sampled& sample) { return !sample.is_whole(); });
      EXPECT_NEAR(total_weight(cut) / std::chrono::milliseconds(1), 50, 70);
    }
  }
}

TEST_P(Stacks, NeverNameAnUnloadedClass) {
  auto recording =
      record(jdk().command({"-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=5m", "Stresses", "generations"}),
             kPerfOptions);
  std::stable_sort(recording->samples.begin(), recording->samples.end(),
                   [](const Sampled& a, const Sampled& b) { return a.time < b.time; });
  Words in_order;
  for (const Sampled& sample : recording->samples) {
    for (const std::string& name : sample.names) {
      const std::string owner = name.substr(0, name.rfind('.'));
      if (name.starts_with("Stresses$Generation") && (in_order.empty() || in_order.back() != owner))
        in_order.push_back(owner);
    }
  }
  Words expected;
  for (int number = 1001; number <= 1012; ++number)
    expected.push_back(fmt::format("Stresses$Generation{}", number));
  EXPECT_EQ(in_order, expected);
}

TEST_P(Stacks, OfAVirtualThreadReachItsCarrierOrSayWhyNot) {
  if (jdk().version < 21) GTEST_SKIP() << "no virtual threads";
  const auto recording = record(jdk().command({"Stresses", "virtual"}), kPerfOptions);
  for (const Sampled& sample : recording->with("Stresses.burnFor")) {
    ASSERT_THAT(sample.text(), testing::ContainsRegex(
                                   "^java.util.concurrent.ForkJoinWorkerThread.run;.*VirtualThread.run;"));
  }
  EXPECT_THAT(recording->with("[continuation]"), testing::Not(IsEmpty()));
  const size_t broken = recording->with("[incomplete]").size();
  EXPECT_LE(1.0 * broken / recording->samples.size(), 0.001 + tolerance(0.001, recording->samples.size()));
}

using StacksOnce = DefaultJdkTest;

TEST_F(StacksOnce, StayWholeWhenAShallowProgramTurnsDeep) {
  VMSCOPE_NEEDS_PERF();
  for (const int depth : {300, 2000}) {
    // Interpreted, so that no compiler thread shows a deep stack first.
    const auto recording = record(
        jdk().command({"-Xint", "Stresses", "shallow-then-deep", std::to_string(depth)}), kPerfOptions);
    for (const Sampled& sample : recording->with("Stresses.burnFor")) {
      ASSERT_EQ(std::count(sample.names.begin(), sample.names.end(), "Stresses.descend"), depth);
    }
    EXPECT_NEAR(1.0 * total_weight(recording->samples) / recording->profile.totals.process_cpu, 1, 0.1);
  }
}

class RealPrograms : public DefaultJdkTest {
 protected:
  static void check(const Words& arguments, std::string_view prefix, const std::string& class_path) {
    const TempDir folder;
    const Result result = run(Words{vmscope_path(), "record", "-i", "500us", "-o", folder / "r.vmscope", "--",
                                    default_jdk().java, "-cp", classpath() + ':' + class_path} +
                              arguments);
    ASSERT_EQ(result.status, 0) << result.err;
    const Recording recording(folder / "r.vmscope");
    expect_whole(recording, 0.001);
    const CallCheck calls = check_calls(recording, prefix, default_jdk(), class_path);
    EXPECT_GT(calls.distinct_calls, 300);
    EXPECT_THAT(calls.impossible, IsEmpty());
  }
};

TEST_F(RealPrograms, Javac) {
  const auto sources = std::filesystem::canonical(jdk().java).parent_path() / "../lib/src.zip";
  if (!std::filesystem::exists(sources)) GTEST_SKIP() << "this JDK has no src.zip";
  check({"JavacLoop", "5"}, "com.sun.tools.javac.", ".");
}

TEST_F(RealPrograms, H2) {
  const std::string jar = "/usr/share/java/h2.jar";
  if (!std::filesystem::exists(jar)) GTEST_SKIP() << "no " << jar;
  check({"H2Load", "4"}, "org.h2.", jar);
}

}  // namespace
}  // namespace vmscope::test
