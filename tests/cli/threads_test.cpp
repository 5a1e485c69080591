#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/jdk_test.h"
#include "support/temp_dir.h"

namespace vmscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Names = std::set<std::string>;

test::Result vmscope(test::Command arguments) {
  arguments.insert(arguments.begin(), test::vmscope_path());
  return test::run(arguments);
}

std::string output(const test::Command& arguments) {
  const test::Result result = vmscope(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

json dumps_in(const std::string& path) {
  return json::parse(output({"threads", path, "--json"})).at("dumps");
}

json threads_by_name(const json& dump) {
  json threads;
  for (const json& thread : dump.at("threads")) threads[thread.at("name").get<std::string>()] = thread;
  return threads;
}

std::string first_screen(const std::string& text) {
  size_t end = 0;
  for (int line = 0; line < 24 && end < text.size(); ++line) end = text.find('\n', end) + 1;
  return text.substr(0, end);
}

TEST(ThreadDumpCorpus, GivesTheManifestsCounts) {
  const char* shared = std::getenv("VMSCOPE_SHARED");
  const fs::path corpus = fs::path(shared != nullptr ? shared : VMSCOPE_DEFAULT_SHARED) / "corpus";
  std::ifstream manifest(corpus / "MANIFEST.tsv");
  if (!manifest) GTEST_SKIP() << "no corpus in " << corpus << "; set VMSCOPE_SHARED";
  int files = 0;
  for (std::string file, rest; std::getline(manifest, file, '\t') && std::getline(manifest, rest);) {
    if (!file.starts_with("threaddump/")) continue;
    const json result = json::parse(output({"threads", corpus / file, "--json"}));
    std::string counts;
    bool has_deadlock = false;
    for (const json& dump : result["dumps"]) {
      counts += (counts.empty() ? "" : "+") + std::to_string(dump["threads"].size());
      has_deadlock |= !dump["deadlocks"].empty();
    }
    EXPECT_EQ("dumps=" + std::to_string(result["dumps"].size()) + "; threads=" + counts +
                  "; deadlock=" + (has_deadlock ? "yes" : "no"),
              rest.substr(0, rest.find('\t')))
        << file;
    EXPECT_EQ(result["notes"], json::array()) << file;
    ++files;
  }
  EXPECT_GT(files, 0);
}

TEST(ThreadsCommand, ExplainsWhatItCannotDo) {
  const test::TempDir folder;
  const std::string dump =
      folder.write("dump", "\"a\x1b[2J\" #1 tid=0x1 nid=0x1 runnable\n\tat A.a(A.java:1)\n");
  const auto expect_failure = [](const test::Command& arguments, const std::string& message) {
    const test::Result result = vmscope(arguments);
    EXPECT_EQ(result.status, 1) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  };
  expect_failure({"threads", folder.write("log", "started\n")}, "nor a thread dump");
  expect_failure({"threads", dump, "--thread", "b"}, "no thread has \"b\" in its name");
  expect_failure({"report", dump}, "`vmscope threads");
  expect_failure({"jit", dump}, "`vmscope threads");
  expect_failure({"export", dump, "--format", "collapsed"}, "`vmscope threads");
  for (const char* format : {"--format=summary", "--format=jstack", "--json"})
    EXPECT_THAT(output({"threads", dump, format}), testing::AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

class JdkDumps : public test::JdkTest {
 protected:
  void SetUp() override {
    JdkTest::SetUp();
    if (!IsSkipped() && !fs::exists(jdk().tool("jstack"))) GTEST_SKIP() << jdk().name() << " has no jstack";
  }

  std::string run_tool(const test::Command& command) const {
    const test::Result result = test::run(command);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return result.out;
  }

  void expect_jstack_analysis(const std::string& path) const {
    const json dump = dumps_in(path).at(0);
    EXPECT_EQ(dump["deadlocks"].get<std::set<Names>>(),
              (std::set<Names>{{"monitor-a", "monitor-b"}, {"lock-a", "lock-b"}, {"mixed-a", "mixed-b"}}));
    const json threads = threads_by_name(dump);
    for (const auto& [name, state, blocker] : std::vector<std::tuple<std::string, std::string, json>>{
             {"waiter-499", "BLOCKED", "chain-outer"},
             {"chain-outer", "WAITING", "chain-middle"},
             {"chain-middle", "BLOCKED", "chain-root"},
             {"chain-root", "TIMED_WAITING", nullptr},
             {"static-waiter", "BLOCKED", "static-holder"},
             {"relock", "BLOCKED", "relock-holder"},
             {"wait", "WAITING", nullptr},
             {"wait-timed", "TIMED_WAITING", nullptr},
             {"park-timed", "TIMED_WAITING", nullptr}}) {
      EXPECT_EQ(threads.at(name)["state"], state) << name;
      EXPECT_EQ(threads.at(name)["blocked_by"], blocker) << name;
    }
    for (const char* name : {"writer", "semaphore", "latch"})
      EXPECT_EQ(threads.at(name)["wants"]["owner"], "none");
    for (const char* name : {"condition", "park", "wait"})
      EXPECT_EQ(threads.at(name)["wants"], nullptr) << name;
    EXPECT_EQ(threads.at("static-waiter")["frames"][0]["method"], "Blocking.sleepInClassMonitor");
    if (jdk().version >= 17) {
      EXPECT_EQ(threads.at("init-waiter")["blocked_by"], "init-holder");
    }
  }

  void expect_virtual_threads(const std::string& path) const {
    const json threads = threads_by_name(dumps_in(path).at(0));
    EXPECT_EQ(threads.at("virtual-9")["virtual"], true);
    EXPECT_EQ(threads.at("virtual-9")["pinned"], false);
    EXPECT_EQ(threads.at("virtual-pinned")["pinned"], true);
    if (jdk().version >= 25) {
      EXPECT_EQ(threads.at("behind-virtual")["blocked_by"], "virtual-pinned");
      EXPECT_EQ(threads.at("chain-outer")["wants"]["owner"], "not_told");
    }
    EXPECT_THAT(output({"threads", path}), testing::AllOf(HasSubstr("10 x virtual-*"), HasSubstr("Pinned")));
  }

  test::TempDir folder;
};
VMSCOPE_ON_EVERY_JDK(JdkDumps);

TEST_P(JdkDumps, ShowWhoBlocksWhom) {
  const bool has_virtual = jdk().version >= 21;
  // At a `synchronized` block, compiled and interpreted code have different lines, and so form two groups.
  test::Child jvm(
      jdk().command({"-Xint", "Blocking", "class-init", "monitor-deadlock", "lock-deadlock", "mixed-deadlock",
                     "chain", "read-lock", "semaphore", "latch", "condition", "wait", "relock", "park",
                     "static", "odd-name", has_virtual ? "virtual" : "sleep"}));
  jvm.wait_for_line("ready");
  const std::string pid = std::to_string(jvm.pid());
  const std::string text = run_tool({jdk().tool("jstack"), "-l", pid});
  const std::string path = folder.write("jstack", text);
  expect_jstack_analysis(path);
  EXPECT_TRUE(threads_by_name(dumps_in(path)[0]).contains("say \"hi\" #1\n\"there\" é世"));

  const std::string summary = output({"threads", path});
  EXPECT_THAT(first_screen(summary), ContainsRegex("3 deadlocks.*chain-root blocks 502"));
  EXPECT_THAT(summary, HasSubstr("500 x waiter-*"));
  const std::string one = output({"threads", path, "--thread", "waiter-499"});
  EXPECT_THAT(first_screen(one), ContainsRegex("chain-root \\(sleeping\\)\n *java.lang.Thread.sleep"));
  EXPECT_THAT(one, Not(HasSubstr("monitor-a")));
  EXPECT_THAT(output({"threads", folder.write("series", text + text)}),
              ContainsRegex("Never moved[^\n]*\n.*500 x waiter-"));

  const std::string rewritten = output({"threads", path, "--format", "jstack"});
  EXPECT_THAT(rewritten, HasSubstr("Found 3 deadlocks."));
  EXPECT_EQ(output({"threads", folder.write("rewritten", rewritten)}), summary);

  // The JVM prints this one itself, without the owners that -l lists.
  jvm.signal(SIGQUIT);
  jvm.wait_for_line("Found 3 deadlocks");
  const json printed = dumps_in(folder.write("log", jvm.out())).at(0);
  EXPECT_EQ(printed["deadlocks"].size(), 3);
  EXPECT_EQ(threads_by_name(printed).at("chain-outer")["wants"]["owner"], "not_told");

  if (!has_virtual) return;
  run_tool({jdk().tool("jcmd"), pid, "Thread.dump_to_file", "-format=json", folder / "json"});
  expect_virtual_threads(folder / "json");
}

}  // namespace
}  // namespace vmscope
