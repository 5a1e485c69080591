#include "hotspot/attach.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

#include "hotspot/java_command.h"
#include "hotspot/perf_data.h"
#include "os/error.h"
#include "support/jdk_test.h"
#include "support/temp_dir.h"

namespace vmscope::hotspot {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using test::Child;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr uid_t kNobody = 65534;

std::optional<bool> unreadable_flags(std::string_view /*name*/) {
  return std::nullopt;
}

std::optional<bool> default_flags(std::string_view /*name*/) {
  return false;
}

/// The cause and the remedy of the Error that `action` must throw.
template <typename Action>
std::string failure(Action action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_NE(error.remedy(), "") << error.what();
    return error.what() + (" | " + error.remedy());
  }
  return "no failure";
}

int load(pid_t pid, const FlagReader& flags = unreadable_flags, const std::string& options = "0") {
  return load_agent(find_jvm(pid), flags, test::echo_agent_path(), options);
}

std::string load_failure(pid_t pid, const FlagReader& flags = unreadable_flags) {
  return failure([&] { load(pid, flags); });
}

std::string find_failure(pid_t pid) {
  return failure([pid] { find_jvm(pid); });
}

std::string socket_path(const Child& jvm) {
  return "/tmp/.java_pid" + std::to_string(jvm.pid());
}

std::string trigger_path(const Child& jvm) {
  return "/tmp/.attach_pid" + std::to_string(jvm.pid());
}

void await_state(const Child& child, char state) {
  while (os::Process(child.pid()).status().value().state != state) std::this_thread::sleep_for(1ms);
}

/// The JVM must still work, and have printed nothing but its own lines.
void expect_unharmed(Child& jvm, const std::string& out = "ready\n") {
  jvm.close_input();
  EXPECT_EQ(jvm.wait(), 0) << jvm.err();
  EXPECT_EQ(jvm.out(), out);
  EXPECT_FALSE(fs::exists(trigger_path(jvm)));
}

struct IdleJvm : Child {
  explicit IdleJvm(const test::Jdk& jdk, Words options = {}, const test::ChildOptions& child_options = {})
      : Child((options.emplace_back("Idle"), jdk.command(options)), child_options) {
    wait_for_line("ready");
  }
};

using Attach = test::JdkTest;
VMSCOPE_ON_EVERY_JDK(Attach);

TEST_P(Attach, LoadsAgainAndAgainAndGivesTheAgentsResult) {
  IdleJvm jvm(jdk());
  EXPECT_EQ(load(jvm.pid()), 0);
  EXPECT_EQ(load(jvm.pid(), default_flags, "42"), 42);
  EXPECT_EQ(load(jvm.pid(), default_flags, "-7" + std::string(1022, ' ')), -7);
  EXPECT_THAT(failure([&] { load(jvm.pid(), default_flags, std::string(1025, ' ')); }),
              HasSubstr("1024 bytes"));
  EXPECT_THAT(failure([&] { load_agent(find_jvm(jvm.pid()), default_flags, "/absent.so", ""); }),
              HasSubstr("could not load /absent.so"));
  expect_unharmed(jvm);
}

TEST_P(Attach, ServesSeveralAttachersAtOnce) {
  IdleJvm jvm(jdk());
  std::array<std::future<int>, 4> results;
  for (auto& result : results) result = std::async(std::launch::async, [&] { return load(jvm.pid()); });
  for (auto& result : results) EXPECT_EQ(result.get(), 0);
  expect_unharmed(jvm);
}

TEST_P(Attach, NeedsNoSignalUnderXrs) {
  IdleJvm jvm(jdk(), {"-Xrs", "-XX:-UsePerfData"});
  EXPECT_EQ(load(jvm.pid()), 0);
  expect_unharmed(jvm);
}

TEST_P(Attach, RespectsDisableAttachMechanism) {
  IdleJvm jvm(jdk(), {"-XX:+DisableAttachMechanism"});
  EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("-XX:+DisableAttachMechanism"));
  expect_unharmed(jvm);
}

TEST_P(Attach, WithoutCountersSignalsOnlyIfTheFlagsAreKnown) {
  IdleJvm jvm(jdk(), {"-XX:-UsePerfData"});
  EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("cannot tell"));
  EXPECT_THAT(load_failure(jvm.pid(), [](auto name) { return name == "DisableAttachMechanism"; }),
              HasSubstr("-XX:+DisableAttachMechanism"));
  EXPECT_THAT(load_failure(jvm.pid(), [](auto name) { return name == "ReduceSignalUsage"; }),
              HasSubstr("does not handle the signal"));
  EXPECT_EQ(load(jvm.pid(), default_flags), 0);
  expect_unharmed(jvm);
}

TEST_P(Attach, ReportsARefusalToLoadAgents) {
  if (jdk().version < 11) GTEST_SKIP() << "this JDK has no EnableDynamicAgentLoading";
  IdleJvm jvm(jdk(), {"-XX:-EnableDynamicAgentLoading"});
  EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("runs with -XX:-EnableDynamicAgentLoading"));
  expect_unharmed(jvm);
}

TEST_P(Attach, ReportsADeletedSocket) {
  IdleJvm jvm(jdk());
  ASSERT_EQ(load(jvm.pid()), 0);
  fs::remove(socket_path(jvm));
  EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("was deleted"));
  expect_unharmed(jvm);
}

TEST_P(Attach, WaitsForAJvmThatIsStarting) {
  for (const char* option : {"-XX:+UsePerfData", "-XX:-UsePerfData", "-Xrs"}) {
    Child jvm(jdk().command({option, "-agentpath:" + test::echo_agent_path(), "Idle"}));
    jvm.wait_for_error_line("starting");
    auto result = std::async(std::launch::async, [&] { return load(jvm.pid(), default_flags); });
    EXPECT_EQ(result.wait_for(20ms), std::future_status::timeout) << option;
    jvm.write("\n");
    EXPECT_EQ(result.get(), 0) << option;
    expect_unharmed(jvm);
  }
}

TEST_P(Attach, RefusesAStoppedJvm) {
  IdleJvm jvm(jdk());
  const Jvm found = find_jvm(jvm.pid());
  jvm.signal(SIGSTOP);
  await_state(jvm, 'T');
  EXPECT_THAT(find_failure(jvm.pid()), HasSubstr("kill -CONT"));
  EXPECT_THAT(failure([&] { load_agent(found, default_flags, test::echo_agent_path(), ""); }),
              HasSubstr("is stopped"));
  jvm.signal(SIGCONT);
  expect_unharmed(jvm);
}

TEST_P(Attach, ReachesAnotherUsersJvmAsRoot) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  if (test::run({jdk().java, "-fullversion"}, {.user = kNobody}).status != 0) {
    GTEST_SKIP() << "other users cannot run this JDK";
  }
  const test::TempDir folder;
  fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  fs::copy(test::classpath() + "/Idle.class", folder.path());
  fs::copy(test::echo_agent_path(), folder / "agent.so");
  IdleJvm jvm(jdk(), {"-cp", "."}, {.folder = folder.path(), .user = kNobody});
  EXPECT_EQ(load_agent(find_jvm(jvm.pid()), unreadable_flags, folder / "agent.so", "3"), 3);
  EXPECT_EQ(geteuid(), 0);
  expect_unharmed(jvm);
}

using AttachOnce = test::DefaultJdkTest;

TEST_F(AttachOnce, ReachesIntoOtherNamespaces) {
  const Words unshare{"unshare", "--pid", "--mount", "--net", "--fork", "--mount-proc"};
  const auto inside = [&](const Words& command) {
    Words words = unshare;
    words.insert(words.end(), command.begin(), command.end());
    return words;
  };
  if (test::run(inside({"true"})).status != 0) GTEST_SKIP() << "needs the right to create namespaces";
  const test::TempDir folder;
  fs::copy(test::echo_agent_path(), folder / "agent.so");
  fs::copy(test::classpath() + "/Idle.class", folder.path());
  // In a restarted container, the previous JVM had the same pid and may have left its trigger.
  const std::string stale_trigger = folder.write(".attach_pid1", "");
  std::this_thread::sleep_for(50ms);
  Child container(inside({"sh", "-c", "mount --bind . /tmp && cd /tmp && exec \"$0\" Idle", jdk().java}),
                  {.folder = folder.path()});
  container.wait_for_line("ready");
  const Jvm jvm = find_jvm(os::Process(container.pid()).children().at(0).pid());
  EXPECT_EQ(jvm.process.status().value().own_id, 1);
  EXPECT_EQ(load_agent(jvm, unreadable_flags, "/tmp/agent.so", "5"), 5);
  EXPECT_FALSE(fs::exists(stale_trigger));
  expect_unharmed(container);
}

TEST_F(AttachOnce, GivesUpOnAJvmThatKeepsStarting) {
  const test::TempDir folder;
  const std::string jar = fs::path(jdk().java).replace_filename("jar");
  const std::string manifest = folder.write("manifest", "Premain-Class: SlowPremain\n");
  ASSERT_EQ(test::run({jar, "cfm", folder / "agent.jar", manifest}).status, 0);
  // By now it handles signals, and claims in vmInitDoneTime to have started.
  Child jvm(jdk().command({"-javaagent:" + folder / "agent.jar", "Idle"}));
  jvm.wait_for_error_line("starting");
  EXPECT_THAT(load_failure(jvm.pid(), default_flags), HasSubstr("still starting"));
  expect_unharmed(jvm);
}

TEST_F(AttachOnce, LeavesNoThreadDumpBehindALongPause) {
  Child jvm(jdk().command({"-Xbatch", "-XX:-TieredCompilation", "-XX:+UseSerialGC", "LongPause", "3.5"}));
  jvm.wait_for_line("ready");
  jvm.write("\n");
  jvm.wait_for_line("pausing");
  std::this_thread::sleep_for(200ms);
  auto second = std::async(std::launch::async, [&] { return load_failure(jvm.pid()); });
  const std::string first = load_failure(jvm.pid());
  if (first == "no failure") GTEST_SKIP() << "this JVM did not pause for long enough";
  EXPECT_THAT(first, HasSubstr("long pause"));
  second.wait();
  jvm.wait_for_line("resumed");
  EXPECT_EQ(load(jvm.pid()), 0);
  expect_unharmed(jvm, "ready\npausing\nresumed\n");
}

TEST_F(AttachOnce, FollowsNoPlantedLinkAndTrustsNoOtherListener) {
  const test::TempDir folder;
  IdleJvm jvm(jdk(), {}, {.folder = folder.path()});
  for (const std::string& place :
       {socket_path(jvm), trigger_path(jvm), folder / fs::path(trigger_path(jvm)).filename()}) {
    fs::create_symlink(folder / "victim", place);
    EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("in the way"));
    fs::remove(place);
  }
  EXPECT_FALSE(fs::exists(folder / "victim"));

  os::Fd impostor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path(jvm).copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(impostor.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(impostor.get(), 1), 0);
  EXPECT_THAT(load_failure(jvm.pid()), HasSubstr("another process listens"));

  impostor = {};  // What stays is a dead socket, which the JVM replaces.
  EXPECT_EQ(load(jvm.pid()), 0);
  expect_unharmed(jvm);
}

using Discovery = test::DefaultJdkTest;

TEST_F(Discovery, FindsAJvmThatWasOnlyJustLaunched) {
  Child jvm(jdk().command({"-Dsecret=1", "Idle", "secret"}));
  const Jvm found = find_jvm(jvm.pid());
  EXPECT_EQ(found.program, "Idle");
  EXPECT_EQ(found.libjvm.file_name(), "libjvm.so");
  EXPECT_EQ(found.libjvm.file_offset, 0);
  expect_unharmed(jvm);
}

TEST_F(Discovery, NamesTheProgramEvenIfItsArgumentFileIsGone) {
  const test::TempDir folder;
  folder.write("options", "-Dkey='a b' Idle");
  Child jvm(jdk().command({"@options", "secret"}), {.folder = folder.path()});
  jvm.wait_for_line("ready");
  EXPECT_EQ(find_jvm(jvm.pid()).program, "Idle");
  fs::remove(folder / "options");
  EXPECT_EQ(find_jvm(jvm.pid()).program, "Idle");
  expect_unharmed(jvm);
}

TEST_F(Discovery, PointsFromAThreadOrAWrapperToTheJvm) {
  Child wrapper({"sh", "-c", "\"$0\" -cp \"$1\" Idle; exit", jdk().java, test::classpath()});
  wrapper.wait_for_line("ready");
  const os::Process jvm = os::Process(wrapper.pid()).children().at(0);
  const std::string advice = "Use pid " + std::to_string(jvm.pid());
  EXPECT_THAT(find_failure(wrapper.pid()), HasSubstr(advice));
  EXPECT_THAT(find_failure(jvm.threads().at(1)), HasSubstr(advice));
  expect_unharmed(wrapper);
}

TEST(DiscoveryWithoutJvm, SaysWhatAPidIsInstead) {
  Child child({"cat"});
  EXPECT_THAT(find_failure(child.pid()), HasSubstr("(cat) is not a JVM"));
  EXPECT_FALSE(probe_jvm(os::Process(child.pid())));
  child.close_input();
  await_state(child, 'Z');
  EXPECT_THAT(find_failure(child.pid()), HasSubstr("zombie"));
  child.wait();
  EXPECT_THAT(find_failure(child.pid()), HasSubstr("no process"));
}

TEST(DiscoveryWithoutJvm, SaysThatAnotherUsersProcessIsOutOfReach) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const Child child({"cat"});
  ASSERT_EQ(seteuid(kNobody), 0);
  const std::string message = find_failure(child.pid());
  ASSERT_EQ(seteuid(0), 0);
  EXPECT_THAT(message, HasSubstr("no permission"));
}

TEST(DiscoveryWithoutJvm, RefusesRuntimesThatAreNotSupportedYet) {
  struct Case {
    std::string library;
    size_t header_offset;
    char header_byte;
    std::string kind;
  };
  for (const Case& each : {Case{"libjvm.so", 18, '\xb7', "AArch64"}, Case{"libjvm.so", 4, 1, "32-bit"},
                           Case{"libj9vm29.so", 4, 2, "OpenJ9"}, Case{"libruby.so.3.1", 4, 2, "Ruby"}}) {
    // Any library will do for a stand-in, once it has the name and, after loading, the ELF header.
    const test::TempDir folder;
    fs::copy(test::echo_agent_path(), folder / each.library);
    Child child({"cat"}, {.environment = {"LD_PRELOAD=" + folder / each.library}});
    child.write("loaded\n");
    child.wait_for_line("loaded");
    const os::Fd library(open((folder / each.library).c_str(), O_WRONLY | O_CLOEXEC));
    ASSERT_EQ(pwrite(library.get(), &each.header_byte, 1, static_cast<off_t>(each.header_offset)), 1);
    EXPECT_THAT(find_failure(child.pid()),
                testing::AllOf(HasSubstr(each.kind), HasSubstr("not supported yet")));
    EXPECT_FALSE(probe_jvm(os::Process(child.pid())));
  }
}

TEST(JavaCommand, FindsTheProgramAndNeverAnArgument) {
  const std::map<std::string, std::string> files{
      {"options", "# Comment\n-cp \"a b\\\n   c\" -Dkey='x \\' y'\n-Dlost#Comment too\n"},
      {"whole", "-Xmx1g\r\n-jar 'my app.jar' secret"},
      {"dangling", "-cp"}};
  const auto read = [&](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  const std::vector<std::pair<Words, std::optional<std::string>>> cases{
      {{"-Dkey=secret", "-cp", "lib", "--add-opens", "a/b=c", "app.Main", "secret"}, "app.Main"},
      {{"-jar", "-Xmx1g", "/opt/app.war", "-m", "secret"}, "app.war"},
      {{"-p", "mods", "-m", "app/app.Main", "secret"}, "app/app.Main"},
      {{"--module-path=mods", "--module=app", "secret"}, "app"},
      {{"src/Main.java", "secret"}, "Main.java"},
      {{"--source", "21", "/usr/bin/script", "secret"}, "script"},
      {{"-cp", "", "Main", "@whole"}, "Main"},
      {{"@options", "Main", "secret"}, "Main"},
      {{"@whole", "secret"}, "my app.jar"},
      {{"@dangling", "lib", "Main"}, "Main"},
      {{"-cp", "@@lib", "Main"}, "Main"},
      {{"--disable-@files", "-cp", "@whole", "Main"}, "Main"},
      {{"@absent", "secret"}, std::nullopt},
      {{"-cp", "@absent", "secret", "secret"}, std::nullopt},
      {{"-version"}, std::nullopt}};
  for (const auto& [words, program] : cases) {
    EXPECT_EQ(parse_java_program(words, read), program) << testing::PrintToString(words);
  }
}

using Counters = test::DefaultJdkTest;

TEST_F(Counters, SurviveACutOrDamagedFile) {
  IdleJvm jvm(jdk());
  const os::Process process(jvm.pid());
  const std::vector<os::Mapping> mappings = process.mappings().value();
  EXPECT_EQ(PerfData::read(process, mappings).text("sun.rt.javaCommand"), "Idle");
  const auto mapping = std::ranges::find(mappings, std::to_string(jvm.pid()), &os::Mapping::file_name);
  ASSERT_NE(mapping, mappings.end());

  constexpr int64_t kFrequency = 1'000'000'000;
  const std::string file = os::read_file(mapping->path).value();
  const size_t end = file.find("sun.os.hrt.frequency") + 64;
  EXPECT_EQ(PerfData(file.substr(0, end)).number("sun.os.hrt.frequency"), kFrequency);
  for (size_t i = 0; i < std::min<size_t>(end, 512); ++i) {
    EXPECT_EQ(PerfData(file.substr(0, i)).number("sun.os.hrt.frequency").value_or(kFrequency), kFrequency);
    std::string damaged = file.substr(0, 1024);
    damaged[i] = '\xff';
    EXPECT_EQ(PerfData(damaged).text("sun.rt.javaCommand").value_or("Idle").size(), 4);
  }
  expect_unharmed(jvm);
}

}  // namespace
}  // namespace vmscope::hotspot
