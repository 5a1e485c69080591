// That no way of starting, stopping or failing harms the target or loses the recording.

#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "harness.h"
#include "os/process.h"

namespace vmscope::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr uid_t kNobody = 65534;

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 1000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
  return condition();
}

/// What the agent holds in a process while it records.
Words agent_traces(pid_t pid) {
  const os::Process process(pid);
  Words traces;
  for (const pid_t thread : process.threads()) {
    if (process.thread_name(thread) == "vmscope agent") traces.emplace_back("thread");
  }
  const auto mappings = process.mappings();
  for (const os::Mapping& mapping : mappings.value()) {
    if (mapping.path.starts_with("/memfd:vmscope")) traces.emplace_back("ring");
  }
  if (!os::read_file(process.proc_path("timers")).value_or("").empty()) traces.emplace_back("timers");
  if (process.status()->catches(SIGURG)) traces.emplace_back("handler");
  return traces;
}

/// A JVM whose main thread is busy.
class Busy : public Child {
 public:
  explicit Busy(const Jdk& jdk, const Words& options = {}, const ChildOptions& child = {})
      : Child(jdk.command(options + Words{"Stresses", "burn", "50000"}), child) {
    wait_for_line("ready");
    write("go\n");
  }
};

struct Attempt {
  Result result;
  std::unique_ptr<Recording> recording;
};

Attempt record_briefly(pid_t pid, const Words& options = {}) {
  const TempDir folder;
  Attempt attempt{
      run(Words{vmscope_path(), "record", "-d", "300ms", "-o", folder / "r.vmscope", std::to_string(pid)} +
          options)};
  if (fs::exists(folder / "r.vmscope")) attempt.recording = std::make_unique<Recording>(folder / "r.vmscope");
  return attempt;
}

/// As `record_briefly`, where the kernel refuses one system call, as ptrace rules and containers make it do.
Attempt record_without(uint32_t system_call, pid_t pid, const Words& options) {
  // A filter holds for one thread and the processes that it starts.
  return std::async(std::launch::async,
                    [&] {
                      std::array<sock_filter, 4> filter = {
                          {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
                      const sock_fprog program{filter.size(), filter.data()};
                      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
                      EXPECT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
                      return record_briefly(pid, options);
                    })
      .get();
}

void expect_busy_profile(const Attempt& attempt, std::string_view engine) {
  ASSERT_EQ(attempt.result.status, 0) << attempt.result.err;
  EXPECT_EQ(attempt.recording->profile.origin.engine, engine) << attempt.result.err;
  const auto samples = attempt.recording->with("Stresses.burnFor");
  ASSERT_THAT(samples, Not(IsEmpty()));
  EXPECT_EQ(samples[0].thread->name, "main");
}

using Safety = JdkTest;
VMSCOPE_ON_EVERY_JDK(Safety);

TEST_P(Safety, AKilledJvmLeavesAllButItsLastSecond) {
  const TempDir folder;
  Busy jvm(jdk());
  const auto recorder = start_recorder(jvm.pid(), folder / "r.vmscope");
  const Nanos start = os::now();
  std::this_thread::sleep_for(1500ms);
  const Nanos lifetime = os::now() - start;
  jvm.signal(SIGKILL);
  ASSERT_EQ(recorder->wait(), 0) << recorder->err();
  const Recording recording(folder / "r.vmscope");
  ASSERT_THAT(recording.with("Stresses.burnFor"), Not(IsEmpty()));
  EXPECT_GT(recording.with("Stresses.burnFor").back().time, lifetime - 1s);
}

TEST_P(Safety, AKilledRecorderLeavesTheJvmAsItWas) {
  const TempDir folder;
  Busy jvm(jdk());
  const auto recorder = start_recorder(jvm.pid(), folder / "r.vmscope");
  EXPECT_TRUE(eventually([&] { return agent_traces(jvm.pid()).size() >= 3; }));
  recorder->signal(SIGKILL);
  recorder->wait();
  EXPECT_TRUE(eventually([&] { return agent_traces(jvm.pid()).empty(); }))
      << testing::PrintToString(agent_traces(jvm.pid()));
  EXPECT_THAT(Recording(folder / "r.vmscope").profile.notes, Not(IsEmpty()))
      << "it opens, and says that it has no end";

  expect_busy_profile(record_briefly(jvm.pid()), "timer");
  jvm.signal(SIGTERM);
  EXPECT_EQ(jvm.wait(), 128 + SIGTERM);
  EXPECT_EQ(jvm.out(), "ready\n");
}

TEST_P(Safety, AJvmOutlivesItsStackOverflows) {
  const auto recording = record(jdk().command({"-Xcheck:jni", "Stresses", "overflow"}), timer_options());
  EXPECT_GT(std::stoi(recording->printed("caught").at(0)), 1);
  EXPECT_THAT(recording->out, Not(HasSubstr("Warning")));
  EXPECT_THAT(recording->with("Stresses.overflow"), Not(IsEmpty()));
}

TEST_P(Safety, AJvmUnderXrsIsRecorded) {
  Busy jvm(jdk(), {"-Xrs"});
  expect_busy_profile(record_briefly(jvm.pid()), "timer");
  EXPECT_TRUE(jvm.running());
}

TEST_P(Safety, AJvmThatIsStartingIsRecorded) {
  Child jvm(jdk().command({"Stresses", "burn", "50000"}));
  jvm.write("go\n");
  EXPECT_TRUE(eventually([&] { return os::Process(jvm.pid()).thread_name(jvm.pid()) == "java"; }));
  const Attempt attempt = record_briefly(jvm.pid());
  EXPECT_EQ(attempt.result.status, 0) << attempt.result.err;
  jvm.wait_for_line("ready");
  EXPECT_EQ(jvm.out(), "ready\n");
}

TEST_P(Safety, WithAttachDisabledNothingIsLoaded) {
  VMSCOPE_NEEDS_PERF();
  Busy jvm(jdk(), {"-XX:+DisableAttachMechanism"});
  expect_busy_profile(record_briefly(jvm.pid(), {"--no-agent"}), "perf");
  const Attempt by_default = record_briefly(jvm.pid());
  expect_busy_profile(by_default, "perf");
  EXPECT_THAT(by_default.recording->profile.notes, Contains(HasSubstr("DisableAttachMechanism")));
  EXPECT_THAT(os::read_file(fmt::format("/proc/{}/maps", jvm.pid())).value(), Not(HasSubstr("libvmscope")));
  EXPECT_EQ(jvm.out() + jvm.err(), "ready\n");
}

using SafetyOnce = DefaultJdkTest;

TEST_F(SafetyOnce, WhatCannotBeRecordedGetsACauseAndNoFile) {
  Child sleeper({"sleep", "60"});
  Busy stopped(jdk());
  stopped.signal(SIGSTOP);
  EXPECT_TRUE(eventually([&] { return os::Process(stopped.pid()).status()->stopped(); }));
  for (const auto& [pid, cause] : {std::pair(sleeper.pid(), "JVM"), std::pair(stopped.pid(), "stopped")}) {
    const Attempt attempt = record_briefly(pid);
    EXPECT_EQ(attempt.result.status, 1);
    EXPECT_THAT(attempt.result.err, HasSubstr(cause));
    EXPECT_EQ(attempt.recording, nullptr);
  }
  stopped.signal(SIGCONT);
  expect_busy_profile(record_briefly(stopped.pid()), "timer");
  EXPECT_TRUE(sleeper.running());
  EXPECT_EQ(stopped.out(), "ready\n");
}

TEST_F(SafetyOnce, AStoppedRecorderHoldsUpNeitherWorkNorExit) {
  const TempDir folder;
  Child jvm(jdk().command({"Stresses", "deep"}));
  jvm.wait_for_line("ready");
  const auto recorder = start_recorder(jvm.pid(), folder / "r.vmscope", timer_options());
  recorder->signal(SIGSTOP);
  jvm.write("go\n");
  jvm.close_input();
  EXPECT_EQ(jvm.wait(), 0);
  recorder->signal(SIGCONT);
  EXPECT_EQ(recorder->wait(), 0) << recorder->err();
  EXPECT_GT(Recording(folder / "r.vmscope").profile.totals.lost_samples, 10);
}

TEST_F(SafetyOnce, SamplesThatAStoppedRecorderMissesAreCounted) {
  VMSCOPE_NEEDS_PERF();
  const TempDir folder;
  Child jvm(jdk().command({"Stresses", "burn", "1000"}));
  jvm.wait_for_line("ready");
  const auto recorder = start_recorder(jvm.pid(), folder / "r.vmscope", kNoAgentOptions);
  recorder->signal(SIGSTOP);
  jvm.write("go\n");
  jvm.wait_for_line("done");
  recorder->signal(SIGINT);
  recorder->signal(SIGCONT);
  ASSERT_EQ(recorder->wait(), 0) << recorder->err();
  const Recording recording(folder / "r.vmscope");
  const auto due = static_cast<double>(recording.profile.totals.process_cpu / 200us);
  EXPECT_NEAR(recording.samples.size() + recording.profile.totals.lost_samples, due, due / 5);
}

TEST_F(SafetyOnce, ADeepThreadThatGetsNoTimerKeepsItsPerfSamples) {
  VMSCOPE_NEEDS_PERF();
  const auto recording =
      record(Words{"prlimit", "--sigpending=0"} + jdk().command({"Stresses", "deep"}), kPerfOptions);
  EXPECT_THAT(recording->profile.notes, Contains(HasSubstr("no CPU timer")));
  EXPECT_NEAR(1.0 * total_weight(recording->samples) / recording->profile.totals.process_cpu, 1, 0.1);
}

TEST_F(SafetyOnce, UnderNohupAHangUpDoesNotEndTheRecording) {
  const TempDir folder;
  Busy jvm(jdk());
  Child recorder({"nohup", vmscope_path(), "record", "-d", "600ms", "-o", folder / "r.vmscope",
                  std::to_string(jvm.pid())});
  recorder.wait_for_error_line("Recording");
  recorder.signal(SIGHUP);
  ASSERT_EQ(recorder.wait(), 0);
  EXPECT_GE(Recording(folder / "r.vmscope").profile.totals.duration, 600ms);
}

TEST_F(SafetyOnce, WhereMemoryIsClosedToUsTheAgentOpensIt) {
  Busy jvm(jdk());
  expect_busy_profile(record_without(SYS_process_vm_readv, jvm.pid(), {}), "timer");
  EXPECT_THAT(record_without(SYS_process_vm_readv, jvm.pid(), {"--no-agent"}).result.err,
              HasSubstr("ptrace_scope"));
}

TEST_F(SafetyOnce, WithoutPerfEventsAFineIntervalFallsBackToTimers) {
  Busy jvm(jdk());
  const Attempt attempt = record_without(SYS_perf_event_open, jvm.pid(), kPerfOptions);
  expect_busy_profile(attempt, "timer");
  EXPECT_EQ(attempt.recording->profile.origin.cpu_interval, os::kernel_tick());
  EXPECT_THAT(record_without(SYS_perf_event_open, jvm.pid(), {"--no-agent"}).result.err,
              HasSubstr("perf_event_paranoid"));
}

TEST_F(SafetyOnce, ASecondRecorderUsesPerfEvents) {
  VMSCOPE_NEEDS_PERF();
  const TempDir folder;
  Busy jvm(jdk());
  const auto first = start_recorder(jvm.pid(), folder / "r.vmscope");
  const Attempt second = record_briefly(jvm.pid());
  expect_busy_profile(second, "perf");
  EXPECT_THAT(second.result.err, HasSubstr("another vmscope"));
  EXPECT_TRUE(first->running());
}

TEST_F(SafetyOnce, EndedThreadsGiveUpTheirTimers) {
  if (!fs::exists("/proc/self/timers")) GTEST_SKIP() << "this kernel does not list timers";
  const TempDir folder;
  Child jvm(jdk().command({"Stresses", "brief-threads", "5000", "0"}));
  jvm.wait_for_line("ready");
  const auto recorder = start_recorder(jvm.pid(), folder / "r.vmscope");
  jvm.write("go\n");
  jvm.wait_for_line("done");
  const os::Process process(jvm.pid());
  EXPECT_TRUE(eventually([&] {
    const std::string timers = os::read_file(process.proc_path("timers")).value();
    constexpr size_t kLinesPerTimer = 4;
    const size_t count = std::count(timers.begin(), timers.end(), '\n') / kLinesPerTimer;
    return count > 0 && count < process.threads().size();
  }));
}

TEST_F(SafetyOnce, SignalsThatTheApplicationHandlesAreLeftAlone) {
  const auto first =
      record(jdk().command({"NativeCalls", VMSCOPE_NATIVE_CALLS, "signals-first"}), timer_options());
  EXPECT_EQ(first->printed("handled"), Words{"0"});
  EXPECT_THAT(first->with("bare_loop"), Not(IsEmpty()));

  // Taken from under the agent, which then moves to another signal.
  const auto later =
      record(jdk().command({"NativeCalls", VMSCOPE_NATIVE_CALLS, "signals-later"}), timer_options());
  EXPECT_GT(later->with("NativeCalls.callBack").size(), std::stoul(later->printed("handled").at(0)));
}

TEST_F(SafetyOnce, AFullDiskEndsTheRecordingButNotTheJvm) {
  const TempDir folder;
  Busy jvm(jdk());
  const Result result = run({"prlimit", "--fsize=600", vmscope_path(), "record", "-o", folder / "r.vmscope",
                             std::to_string(jvm.pid())});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("r.vmscope"));
  EXPECT_THAT(Recording(folder / "r.vmscope").profile.notes, Not(IsEmpty()));
  EXPECT_TRUE(eventually([&] { return agent_traces(jvm.pid()).empty(); }));
}

TEST_F(SafetyOnce, AnotherUsersJvmInAContainerGetsACopyOfTheAgent) {
  if (run({"unshare", "--mount", "--pid", "--fork", "true"}).status != 0)
    GTEST_SKIP() << "needs root and namespaces";
  const std::string script =
      R"(mount -t tmpfs none /mnt && cp -r "$1" /mnt/classes && mount -t tmpfs none /tmp &&
      { ! test -d "$2" || mount -t tmpfs none "$2"; } && cd / &&
      exec setpriv --reuid="$4" --regid="$4" --clear-groups "$3" -cp /mnt/classes Stresses burn 50000)";
  Child container({"unshare", "--mount-proc", "--pid", "--net", "--fork", "sh", "-c", script, "sh",
                   classpath(), fs::path(vmscope_path()).parent_path().parent_path(), jdk().java,
                   std::to_string(kNobody)});
  container.wait_for_line("ready");
  container.write("go\n");
  const os::Process jvm = os::Process(container.pid()).children().at(0);
  for (int time = 0; time < 2; ++time) expect_busy_profile(record_briefly(jvm.pid()), "timer");
  if (!perf_absence()) expect_busy_profile(record_briefly(jvm.pid(), {"--no-agent"}), "perf");

  std::set<std::string> copies;
  const auto mappings = jvm.mappings();
  for (const os::Mapping& mapping : mappings.value()) {
    if (mapping.path.starts_with("/tmp/.vmscope")) copies.insert(mapping.path);
  }
  EXPECT_EQ(copies.size(), 1);
  for (const auto& entry : fs::directory_iterator(jvm.proc_path("root/tmp"))) {
    EXPECT_THAT(entry.path().filename().string(), Not(HasSubstr("vmscope")));
  }
}

}  // namespace
}  // namespace vmscope::test
