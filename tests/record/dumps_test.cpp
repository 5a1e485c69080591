// Thread dumps of live JVMs, against jstack's.

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "analysis/blocking.h"
#include "formats/thread_dump/reader.h"
#include "harness.h"
#include "os/process.h"
#include "record/dump_process.h"

namespace vmscope::test {
namespace {

using namespace model;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using UseKind = LockUse::Kind;

const Words kScenes = {"Blocking", "monitor-deadlock", "lock-deadlock", "mixed-deadlock",
                       "chain=3",  "read-lock",        "semaphore",     "condition",
                       "wait",     "relock",           "sleep",         "park",
                       "static",   "odd-name"};

std::unique_ptr<Child> start(const Jdk& jdk, const Words& arguments) {
  auto jvm = std::make_unique<Child>(jdk.command(arguments));
  jvm->wait_for_line("ready");
  return jvm;
}

const DumpedThread& named(const Profile& profile, std::string_view name) {
  const std::vector<DumpedThread>& threads = profile.dumps.at(0).threads;
  return threads.at(std::ranges::find(threads, name, &DumpedThread::name) - threads.begin());
}

std::string frames_of(const Profile& profile, const DumpedThread& thread) {
  std::string text;
  for (const FrameId frame : profile.stacks.root_first(thread.stack))
    text += fmt::format("{}:{} ", profile.frames.name(frame), profile.frames[frame].line);
  return text;
}

std::string blocker_of(const Profile& profile, std::string_view name) {
  const ThreadDump& dump = profile.dumps.at(0);
  const auto holder =
      analysis::find_blocking(profile, dump).blocked_by(&named(profile, name) - dump.threads.data());
  return holder ? dump.threads[*holder].name : "nobody";
}

/// All that is compared of the program's threads, by name. Objects are numbered, as they may move between two
/// dumps.
std::map<std::string, std::string> describe(const Profile& profile) {
  std::map<std::string, const DumpedThread*> threads;
  std::set<uint64_t> parked_on;
  for (const DumpedThread& thread : profile.dumps.at(0).threads) {
    if (frames_of(profile, thread).find("Blocking.") != std::string::npos || thread.name == "Finalizer")
      threads[thread.name] = &thread;
    for (const LockUse& use : thread.locks) {
      if (use.kind == UseKind::kParkedOn) parked_on.insert(use.object);
    }
  }
  std::map<std::string, std::string> texts;
  std::map<uint64_t, size_t> numbers;
  for (const auto& [name, thread] : threads) {
    std::string& text = texts[name] =
        fmt::format("state {} {} daemon {} priority {} id {} tid {} {}", index(thread->state),
                    thread->has_timeout, thread->is_daemon, thread->priority.value_or(0),
                    thread->java_id.value_or(0), thread->os_id.value_or(0), frames_of(profile, *thread));
    for (const LockUse& use : thread->locks) {
      // jstack searches the heap for all owned locks, and cannot see what a compiled `wait` is waiting on.
      if ((use.kind == UseKind::kOwned && !parked_on.contains(use.object)) ||
          use.kind == UseKind::kWaitingOn || use.kind == UseKind::kRelocking)
        continue;
      text += fmt::format("[{} in frame {}: {} #{}]", index(use.kind), use.frame, use.type,
                          numbers.try_emplace(use.object, numbers.size()).first->second);
    }
  }
  return texts;
}

void expect_as_jstack(const Jdk& jdk, const Words& options) {
  SCOPED_TRACE(testing::PrintToString(options));
  const TempDir folder;
  const std::string log = folder / "safepoints";
  const Words logging = {"-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0",
                         "-Xlog:safepoint:file=" + log};
  const auto jvm = start(
      jdk, (jdk.version >= 11 ? logging : Words()) + options + Words{"-Xmx64m"} + kScenes + Words{"collect"});
  const auto logged = os::read_file(log);
  const Profile ours = record::dump_process(jvm->pid(), {});
  EXPECT_EQ(os::read_file(log), logged);
  EXPECT_THAT(ours.notes, IsEmpty());

  Profile theirs;
  formats::read_thread_dumps(
      run({jdk.tool("jstack"), "-J-XX:TieredStopAtLevel=1", "-l", std::to_string(jvm->pid())}).out, theirs);
  const auto expected = describe(theirs);
  auto found = describe(ours);
  ASSERT_GT(expected.size(), 25);
  EXPECT_EQ(found.size(), expected.size());
  for (const auto& [name, text] : expected) EXPECT_EQ(found[name], text) << name;
  EXPECT_EQ(analysis::find_blocking(ours, ours.dumps[0]).deadlocks.size(), 3);
  EXPECT_EQ(blocker_of(ours, "relock"), "relock-holder");
  EXPECT_EQ(blocker_of(ours, "wait"), "nobody");
  EXPECT_EQ(named(ours, "wait").locks.at(0).object, named(ours, "wait-holder").locks.at(0).object);
  EXPECT_GT(named(ours, "main").cpu, 0ns);
}

Words compiled(const char* compiler) {
  return {"-Xcomp", compiler, "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Blocking::*"};
}

using LiveDumps = JdkTest;
VMSCOPE_ON_EVERY_JDK(LiveDumps);

TEST_P(LiveDumps, EqualJstacksInInterpretedAndCompiledCode) {
  expect_as_jstack(jdk(), {});
  expect_as_jstack(jdk(), compiled("-XX:TieredStopAtLevel=1"));
  expect_as_jstack(jdk(), compiled("-XX:-TieredCompilation"));
}

TEST_P(LiveDumps, EqualJstacksUnderEachCollectorAndLayout) {
  if (jdk().version < 17) GTEST_SKIP() << "checked from JDK 17 on";
  std::vector<Words> variants = {{"-XX:+UseZGC"}};
  if (jdk().version == 21) variants.push_back({"-XX:+UseZGC", "-XX:+ZGenerational"});
  if (jdk().version != 21)
    variants.insert(variants.end(), {{"-XX:+UseSerialGC"},
                                     {"-XX:+UseParallelGC"},
                                     {"-XX:+UseG1GC", "-XX:-UseCompressedOops"},
                                     {"-XX:+UseShenandoahGC"}});
  if (jdk().version >= 25)
    variants.insert(variants.end(),
                    {{"-XX:+UseCompactObjectHeaders"}, {"-XX:+UseZGC", "-XX:+UseCompactObjectHeaders"}});
  for (const Words& options : variants) expect_as_jstack(jdk(), options);
}

TEST_P(LiveDumps, FindAHolderThatIsRunningEvenInAStoppedJvmWithoutAttach) {
  const auto jvm = start(jdk(), {"-XX:+DisableAttachMechanism", "ThreadWork", "spinning-holder", "0"});
  for (const bool is_stopped : {false, true}) {
    if (is_stopped) jvm->signal(SIGSTOP);
    while (is_stopped && !os::Process(jvm->pid()).status()->stopped()) {
    }
    const Profile profile = record::dump_process(jvm->pid(), {});
    EXPECT_EQ(blocker_of(profile, "behind-spinner"), "spinner");
    EXPECT_EQ(named(profile, "spinner").state, ThreadState::kRunning);
    EXPECT_THAT(frames_of(profile, named(profile, "spinner")),
                testing::MatchesRegex("java.lang.Thread.run:.*ThreadWork.lambda.spinningHolder.*"));
  }
  EXPECT_TRUE(os::Process(jvm->pid()).status()->stopped());
  jvm->signal(SIGCONT);
  jvm->write("go\n");
  jvm->wait_for_line("done");
}

TEST_P(LiveDumps, UnderChurnHaveNoGarbledNameAndNoDeadlock) {
  const char* wanted = std::getenv("VMSCOPE_CHURN_DUMPS");
  const auto count = static_cast<uint32_t>(wanted != nullptr ? std::stoul(wanted) : 100);
  const auto jvm = start(
      jdk(), {"-Xmx32m", jdk().version == 25 ? "-XX:+UseZGC" : "-XX:+UseG1GC", "ThreadWork", "churn", "0"});
  const Profile profile = record::dump_process(jvm->pid(), {.count = count, .period = 1ms});
  ASSERT_EQ(profile.dumps.size(), count);
  std::set<std::string> names;
  size_t lockers = 0;
  for (const ThreadDump& dump : profile.dumps) {
    ASSERT_THAT(analysis::find_blocking(profile, dump).deadlocks, IsEmpty());
    for (const DumpedThread& thread : dump.threads) {
      if (thread.is_java) names.insert(thread.name);
      if (!thread.name.starts_with("churn-locker")) continue;
      ++lockers;
      for (const LockUse& use : thread.locks)
        ASSERT_THAT(use.type, testing::AnyOf("java.lang.Object",
                                             "java.util.concurrent.locks.ReentrantLock$NonfairSync", ""));
    }
  }
  EXPECT_GE(lockers, 8 * count * 99 / 100);
  for (const std::string& name : names)
    EXPECT_THAT(name, testing::MatchesRegex("churn-[a-z]+-[0-9]+|main|Surrogate Locker Thread "
                                            ".*|Finalizer|Common-Cleaner|[A-Z][A-Za-z12 ]+ [A-Za-z]+[0-9]*"));
}

TEST_P(LiveDumps, ListVirtualThreads) {
  if (jdk().version < 21) GTEST_SKIP() << "no virtual threads";
  const auto jvm = start(jdk(), {"Blocking", "virtual"});
  const Profile profile = record::dump_process(jvm->pid(), {});
  EXPECT_THAT(profile.notes, IsEmpty());
  EXPECT_THAT(frames_of(profile, named(profile, "virtual-7")), HasSubstr("Blocking.sleep"));
  const DumpedThread& pinned = named(profile, "virtual-pinned");
  ASSERT_TRUE(pinned.is_virtual && pinned.carrier);
  EXPECT_EQ(pinned.state, ThreadState::kParked);
  EXPECT_THAT(frames_of(profile, pinned),
              testing::MatchesRegex(
                  "java.lang.VirtualThread.run:.*(Blocking.pinAfterYield:[0-9]+ ){10}.*Pinning.<clinit>.*"));
  EXPECT_THAT(frames_of(profile, profile.dumps[0].threads[*pinned.carrier]),
              testing::Not(HasSubstr("Blocking")));
  EXPECT_EQ(blocker_of(profile, "behind-virtual"), "virtual-pinned");
}

TEST_P(LiveDumps, DoNotAskAJvmWhoseHeapIsTight) {
  if (jdk().version < 21) GTEST_SKIP() << "no virtual threads";
  const auto jvm = start(jdk(), {"-Xmx8m", "-XX:+UseSerialGC", "Blocking", "virtual"});
  const Profile profile = record::dump_process(jvm->pid(), {});
  EXPECT_THAT(profile.notes, testing::ElementsAre(HasSubstr("the heap is nearly full")));
  EXPECT_EQ(blocker_of(profile, "behind-virtual"), "virtual-pinned");
}

using LiveDumpsOnce = DefaultJdkTest;

TEST_F(LiveDumpsOnce, NameTheRootOfAChainOnTheFirstScreenByEitherRoute) {
  const auto jvm = start(jdk(), {"Blocking", "chain"});
  for (const Words& options : {Words(), Words{"--safepoint"}}) {
    const Result result = run(Words{vmscope_path(), "threads", std::to_string(jvm->pid())} + options);
    ASSERT_EQ(result.status, 0) << result.err;
    const auto above = result.out.substr(0, result.out.find("chain-root"));
    EXPECT_LT(std::ranges::count(above, '\n'), 24) << result.out;
    EXPECT_THAT(above, testing::Not(testing::AnyOf(HasSubstr("chain-outer"), HasSubstr("waiter-"))));
  }
}

TEST_F(LiveDumpsOnce, AddNativeFramesIfAsked) {
  const auto jvm = start(jdk(), {"Blocking", "sleep"});
  const Profile profile = record::dump_process(jvm->pid(), {.native_frames = true});
  EXPECT_THAT(
      frames_of(profile, named(profile, "sleep")),
      testing::MatchesRegex("java.lang.Thread.run:.*Blocking.sleep.*JVM_Sleep.*pthread_cond_timedwait.*"));
  EXPECT_THAT(frames_of(profile, named(profile, "VM Thread")), HasSubstr("VMThread::"));
}

}  // namespace
}  // namespace vmscope::test
