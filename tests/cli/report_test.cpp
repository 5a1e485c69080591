#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <sstream>

#include "formats/recording/writer.h"
#include "support/child.h"
#include "support/contended_shop.h"
#include "support/temp_dir.h"

namespace vmscope {
namespace {

using namespace std::chrono_literals;
using test::Result;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Runs the program in a folder that holds the recording `shop.vmscope`.
class Program : public testing::Test {
 protected:
  Program() { save("shop.vmscope", test::sketch({{"main", {"run", "parse"}, 10ms, 3}})); }

  void save(const std::string& name, model::Profile profile) const {
    const std::string path = folder.write(name, "");
    formats::RecordingWriter writer(os::Fd(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), path);
    writer.append(profile);
    writer.finish();
  }

  /// `arguments` go through the shell, and so may redirect.
  Result vmscope(const std::string& arguments) const {
    return test::run({"sh", "-c", "\"$0\" " + arguments, test::vmscope_path()}, {.folder = folder.path()});
  }

  void expect_failure(const std::string& arguments, int status, const std::string& message) const {
    const Result result = vmscope(arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message)) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
  }

  std::optional<std::string> content(const std::string& name) const { return os::read_file(folder / name); }

  test::TempDir folder;
};

TEST_F(Program, PrintsVersionAndHelp) {
  EXPECT_THAT(vmscope("--version").out, testing::MatchesRegex("vmscope [0-9.]+\n"));
  const Result help = vmscope("report --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--json"));
}

TEST_F(Program, RejectsWrongUsageWithStatusTwo) {
  expect_failure("", 2, "report");
  expect_failure("reprot", 2, "reprot");
  expect_failure("report --json -o page.html", 2, "vmscope report --help");
  expect_failure("report shop.vmscope -d 1s", 2, "only to a pid");
  expect_failure("export", 2, "--format");
  expect_failure("export --format svg", 2, "collapsed");
  expect_failure("export --format collapsed --event heat", 2, "lock-holder");
}

TEST_F(Program, ChecksDurations) {
  for (const std::string valid : {"500us", "10ms", "1.5s", ".5", "2m", "1h", "7"}) {
    expect_failure("report shop.vmscope -d " + valid, 2, "only to a pid");
  }
  for (const std::string invalid : {"soon", "5x", "s", "1e3", "inf", "nan", "'1 s'"}) {
    expect_failure("report shop.vmscope -d " + invalid, 2, "is not a duration");
  }
  expect_failure("report shop.vmscope -d 1,5s", 2, "decimal point");
  expect_failure("report shop.vmscope -d 0", 2, "longer than zero");
  expect_failure("report shop.vmscope --duration=-1s", 2, "longer than zero");
  expect_failure("report shop.vmscope -d 99999999999999999999h", 2, "years");
}

TEST_F(Program, EscapesWhatAnErrorQuotes) {
  expect_failure("report 'a\x1b[2Jb'", 1, "a\\x1b[2Jb");
}

TEST_F(Program, ReportsOnTheNewestRecordingByDefault) {
  save("zoo.vmscope", test::sketch({}));
  std::filesystem::last_write_time(folder / "zoo.vmscope",
                                   std::filesystem::file_time_type::clock::now() - 1h);
  const Result result = vmscope("report --json");
  EXPECT_EQ(result.err, "Reading shop.vmscope\n");
  EXPECT_EQ(nlohmann::json::parse(result.out)["events"]["cpu"], 3);

  for (const char* name : {"shop.vmscope", "zoo.vmscope"}) std::filesystem::remove(folder / name);
  expect_failure("report", 1, "vmscope record");
}

TEST_F(Program, ReadsAFileWhoseNameIsANumberWithoutColourInAPipe) {
  std::filesystem::rename(folder / "shop.vmscope", folder / "2147483647");
  const Result result = vmscope("report 2147483647");
  EXPECT_THAT(result.out, HasSubstr("Hot methods"));
  EXPECT_THAT(result.out, Not(HasSubstr("\x1b")));
}

TEST_F(Program, WritesThePageInsteadOfTheReport) {
  const Result result = vmscope("report shop.vmscope -o page.html");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out + result.err, "Wrote page.html\n");
  EXPECT_THAT(content("page.html").value_or(""), StartsWith("<!doctype html>"));
}

TEST_F(Program, ExportsHostileNamesAsTextAndPassesOnNotes) {
  model::Profile profile = test::sketch({{"a\nb", {"c;d\x1b", "é"}}});
  profile.notes = {"Something is missing."};
  save("odd.vmscope", profile);
  const Result result = vmscope("export odd.vmscope --format collapsed --event cpu --threads");
  EXPECT_EQ(result.out, "[a\\nb];c_d\\x1b;é 1\n");
  EXPECT_THAT(result.err, HasSubstr("Something is missing."));
}

TEST_F(Program, ExportsWallTimeAndLockWaits) {
  save("busy.vmscope", test::contended_shop(0));
  const std::string command = "export busy.vmscope --format collapsed --event ";
  EXPECT_EQ(vmscope(command + "wall").out,
            "[unknown stack] 10\n"
            "run;Cache.get 100\n"
            "run;Cache.load 20\n"
            "run;Cache.load;java.lang.Thread.sleep 60\n"
            "run;java.net.Socket.read;sun.nio.ch.Net.poll 40\n"
            "run;java.util.concurrent.Semaphore.acquire;jdk.internal.misc.Unsafe.park 10\n");
  EXPECT_THAT(vmscope(command + "lock --threads").out,
              StartsWith("[worker-1];run;Cache.get 6000000000\n[worker-2];run;Cache.get 4000000000\n"));
  EXPECT_EQ(vmscope(command + "lock-holder --threads").out,
            "[loader];[unknown stack] 1000000000\n"
            "[loader];run;Cache.load;java.lang.Thread.sleep 9000000000\n"
            "[unknown holder] 1000000000\n");
  expect_failure("export shop.vmscope --format collapsed --event lock-holder", 1, "record -e cpu,lock");
}

TEST_F(Program, ListsEventsInOrderOfTime) {
  save("busy.vmscope", test::contended_shop(0));
  EXPECT_THAT(vmscope("events -e lock,thread busy.vmscope").out,
              StartsWith("   2.000000  lock           [worker-1] 6 s for monitor Cache at Cache.get:20, held "
                         "by [loader] at Cache.load:12 in java.lang.Thread.sleep\n"
                         "   4.000000  thread_start   [worker-2] named worker-2\n"));
  std::istringstream lines(vmscope("events busy.vmscope --json").out);
  std::vector<nlohmann::json> events;
  for (std::string line; std::getline(lines, line);) events.push_back(nlohmann::json::parse(line));
  ASSERT_EQ(events.size(), 200 + 8 + 4 + 2);
  EXPECT_EQ(events.back(), R"({"time_s": 9, "thread": "worker-2", "tid": 0, "event": "wall", "duration_s": 1,
      "state": "running", "stack": []})"_json);
  expect_failure("events shop.vmscope -e thread", 1, "record -e cpu,thread");
}

TEST_F(Program, ReplacesAnOutputFileOnlyOnSuccess) {
  const std::string old(100, 'x');
  folder.write("out.txt", old);
  expect_failure("export absent --format collapsed -o out.txt", 1, "absent");
  expect_failure("export absent --format collapsed -o new.txt", 1, "absent");
  EXPECT_EQ(content("out.txt"), old);
  EXPECT_EQ(content("new.txt"), std::nullopt);
  EXPECT_EQ(vmscope("export shop.vmscope --format collapsed -o out.txt").status, 0);
  EXPECT_EQ(content("out.txt"), "run;parse 3\n");
}

TEST_F(Program, NeverOverwritesTheSource) {
  const auto recording = content("shop.vmscope");
  std::filesystem::create_symlink("shop.vmscope", folder / "link");
  expect_failure("report -o ./shop.vmscope", 2, "overwrite");
  expect_failure("export shop.vmscope --format collapsed -o link", 2, "overwrite");
  expect_failure("report shop.vmscope >> shop.vmscope", 2, "overwrite");
  EXPECT_EQ(content("shop.vmscope"), recording);
}

TEST_F(Program, ReportsAFailedWrite) {
  expect_failure("report > /dev/full", 1, "No space left on device");
  expect_failure("--help > /dev/full", 1, "standard output");
  expect_failure("export --format collapsed > /dev/full", 1, "No space left on device");
  expect_failure("report -o absent/page.html", 1, "absent/page.html");
}

TEST_F(Program, EndsQuietlyWhenThePipeCloses) {
  save("deep.vmscope", test::sketch({{"main", std::vector<test::SketchFrame>(100'000, "descend")}}));
  const Result result = vmscope("export deep.vmscope --format collapsed | head -c 7");
  EXPECT_EQ(result.out + result.err, "descend");
}

TEST_F(Program, ExportsAPerfMapOnlyFromACodeMap) {
  expect_failure("export shop.vmscope --format perf-map -o map", 1, "vmscope record -e cpu,jit");
  EXPECT_EQ(content("map"), std::nullopt);
  for (const std::string option : {"--threads", "--lines", "--event cpu"})
    expect_failure("export shop.vmscope --format perf-map " + option, 2, "does not apply to a perf map");
}

}  // namespace
}  // namespace vmscope
