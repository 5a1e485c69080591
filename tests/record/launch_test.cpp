// `vmscope record -- COMMAND`, and the command line of `record`.

#include <csignal>
#include <filesystem>

#include "harness.h"
#include "os/process.h"

namespace vmscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Launch : public DefaultJdkTest {
 protected:
  Command recording(const Command& command, const Words& options = {}) const {
    return Words{vmscope_path(), "record", "-o", folder / "r.vmscope"} + options + Words{"--"} + command;
  }
  /// A shell script in which "$@" runs Stresses.
  Command script(const std::string& text) const {
    return Words{"sh", "-c", text, "sh"} + jdk().command({"Stresses"});
  }

  Words files() const {
    Words names;
    for (const auto& entry : fs::directory_iterator(folder.path())) names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
  }

  const TempDir folder;
};

TEST_F(Launch, PassesStreamsAndExitStatusThrough) {
  Child child(recording({"sh", "-c", "cat; echo oops >&2; exit 7"}));
  child.write("hello\n");
  child.close_input();
  EXPECT_EQ(child.wait(), 7);
  EXPECT_EQ(child.out(), "hello\n");
  EXPECT_THAT(child.err(), testing::AllOf(testing::StartsWith("oops\n"), HasSubstr("Nothing was recorded")));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Launch, PassesASignalOnAndKeepsTheRecording) {
  Child child(recording(jdk().command({"Stresses", "burn", "100"})));
  child.write("go\n");
  child.wait_for_line("done");
  child.signal(SIGTERM);
  EXPECT_EQ(child.wait(), 128 + SIGTERM);
  const Recording result(folder / "r.vmscope");
  EXPECT_THAT(result.with("Stresses.burnFor"), Not(IsEmpty()));
  EXPECT_THAT(result.profile.notes, IsEmpty());
}

TEST_F(Launch, WritesOneRecordingForEachJvm) {
  for (const Words& options : {Words{}, Words{"--no-agent"}}) {
    if (!options.empty()) VMSCOPE_NEEDS_PERF();
    const Result result =
        run(recording(script(R"("$@" short-life; "$@" short-life & "$@" short-life; wait)"), options));
    ASSERT_EQ(result.status, 0) << result.err;
    ASSERT_EQ(files().size(), 3) << result.err;
    for (const std::string& name : files()) {
      const Recording jvm(folder / name);
      EXPECT_THAT(name,
                  testing::AnyOf("r.vmscope", "r." + std::to_string(jvm.profile.origin.pid) + ".vmscope"));
      EXPECT_THAT(jvm.with("Stresses.burnFor"), Not(IsEmpty()));
      fs::remove(folder / name);
    }
  }
}

TEST_F(Launch, LetsGoOfADaemon) {
  Child child(recording(script(R"(echo go | "$@" burn 50000 & read line)")));
  child.wait_for_line("ready");
  child.write("\n");
  child.wait_for_error_line("Wrote");
  EXPECT_EQ(child.wait(), 0);
  const auto daemon =
      os::Process(static_cast<pid_t>(Recording(folder / "r.vmscope").profile.origin.pid)).status();
  EXPECT_TRUE(daemon && daemon->state != 'Z');
}

TEST_F(Launch, StopsRecordingAfterTheDurationButWaitsForTheCommand) {
  Child child(recording(jdk().command({"Idle"}), {"-d", "200ms"}));
  child.wait_for_error_line("Wrote");
  child.write("still here\n");
  child.close_input();
  EXPECT_EQ(child.wait(), 0);
  EXPECT_EQ(child.out(), "ready\nstill here\n");
}

TEST_F(Launch, StoresNoArgumentPropertyOrVariable) {
  const Result result =
      run(recording(jdk().command({"-Dpassword=hunter2", "Stresses", "short-life", "hunter2"})),
          {.environment = {"TOKEN=hunter2", "JAVA_TOOL_OPTIONS=-Dkey=hunter2"}});
  ASSERT_EQ(result.status, 0) << result.err;
  const Result report = run({vmscope_path(), "report", "--json", folder / "r.vmscope"});
  EXPECT_THAT(report.out, testing::AllOf(HasSubstr("Stresses.burnFor"), Not(HasSubstr("hunter2"))));
}

TEST_F(Launch, NamesTheFileAfterTheProgramAndReportFindsIt) {
  ASSERT_EQ(run(Words{vmscope_path(), "record", "--"} + jdk().command({"Stresses", "short-life"}),
                {.folder = folder.path()})
                .status,
            0);
  EXPECT_THAT(files(),
              testing::ElementsAre(testing::MatchesRegex("Stresses-[0-9]+-[0-9]{8}-[0-9]{6}\\.vmscope")));
  EXPECT_THAT(run({vmscope_path(), "report"}, {.folder = folder.path()}).out, HasSubstr("Script.burn"));
}

TEST_F(Launch, ReportRecordsAPidFirst) {
  Child jvm(jdk().command({"Stresses", "burn", "50000"}));
  jvm.wait_for_line("ready");
  jvm.write("go\n");
  const Result result =
      run({vmscope_path(), "report", "-d", "300ms", std::to_string(jvm.pid())}, {.folder = folder.path()});
  EXPECT_THAT(result.out, HasSubstr("Stresses.")) << result.err;
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Launch, RefusesWrongUsageBeforeAnythingRuns) {
  const Command touch = {"--", "touch", folder / "ran"};
  const Words start = {vmscope_path(), "record"};
  for (const Words& wrong :
       {Words{"-i", "1us"}, Words{"-i", "100"}, Words{"-e", "cpu,heat"}, Words{"-o", "page.html"}}) {
    EXPECT_EQ(run(start + wrong + touch).status, 2) << wrong[1];
  }
  EXPECT_EQ(run(start).status, 2);
  EXPECT_EQ(run(start + Words{"1", "2"}).status, 2);
  EXPECT_EQ(run(start + Words{"-o", folder / "absent/r.vmscope"} + touch).status, 1);
  EXPECT_THAT(run(recording({"no-such-program"})).err, HasSubstr("cannot run no-such-program"));
  EXPECT_THAT(files(), IsEmpty());
}

using LaunchOnEach = JdkTest;
VMSCOPE_ON_EVERY_JDK(LaunchOnEach);

TEST_P(LaunchOnEach, KeepsTheUsersOptionsAndCopesWithSpacesInItsPath) {
  const TempDir folder;
  const fs::path installed = folder / "with a space";
  const fs::path built = fs::path(vmscope_path()).parent_path().parent_path();
  for (const char* file : {"bin/vmscope", "lib/vmscope/libvmscope-jvm.so"}) {
    fs::create_directories((installed / file).parent_path());
    fs::copy(built / file, installed / file);
  }
  // JDK 8 would ignore the long one if anything were added to it.
  for (const std::string& padding : {std::string(), std::string(990, 'x')}) {
    const Result result = run(Words{installed / "bin/vmscope", "record", "-o", folder / "r.vmscope", "--"} +
                                  jdk().command({"-XshowSettings:properties", "Stresses", "short-life"}),
                              {.environment = {"JAVA_TOOL_OPTIONS=-Dkept=yes -Dpad=" + padding}});
    EXPECT_THAT(result.err, HasSubstr("kept = yes"));
    EXPECT_THAT(Recording(folder / "r.vmscope").with("Stresses.burnFor"), Not(IsEmpty()));
    fs::remove(folder / "r.vmscope");
  }
}

}  // namespace
}  // namespace vmscope::test
