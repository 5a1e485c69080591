#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "support/jdk_test.h"
#include "support/temp_dir.h"

namespace vmscope {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

nlohmann::json listing_of(pid_t pid, const test::Result& ps) {
  EXPECT_EQ(ps.status, 0) << ps.err;
  const nlohmann::json all = nlohmann::json::parse(ps.out);
  for (const nlohmann::json& process : all.at("processes")) {
    if (process.at("pid") == pid) return process;
  }
  return {};
}

using Ps = test::JdkTest;
VMSCOPE_ON_EVERY_JDK(Ps);

TEST_P(Ps, ListsAJvmWithOrWithoutCountersButNotItsArguments) {
  for (const char* counters : {"-XX:+UsePerfData", "-XX:-UsePerfData"}) {
    test::Child jvm(jdk().command({counters, "-Dpassword=hunter2", "Idle", "hunter2"}));
    jvm.wait_for_line("ready");
    const test::Result json = test::run({test::vmscope_path(), "ps", "--json"});
    const nlohmann::json listing = listing_of(jvm.pid(), json);
    EXPECT_EQ(listing.at("program"), "Idle");
    EXPECT_THAT(listing.at("runtime").get<std::string>(), testing::EndsWith("Server VM"));
    EXPECT_THAT(listing.at("version").get<std::string>(),
                testing::StartsWith(jdk().version == 8 ? "1.8.0" : std::to_string(jdk().version)));
    EXPECT_GT(listing.at("cpu_s"), 0);
    EXPECT_EQ(listing.at("obstacle"), nullptr);

    const test::Result table = test::run({test::vmscope_path(), "ps"});
    EXPECT_THAT(table.out, testing::ContainsRegex("\n" + std::to_string(jvm.pid()) + " [^\n]* Idle\n"));
    EXPECT_THAT(json.out + table.out, Not(HasSubstr("hunter2")));
    jvm.close_input();
    EXPECT_EQ(jvm.wait(), 0);
  }
}

using PsOnce = test::DefaultJdkTest;

TEST_F(PsOnce, ListsAJvmThatWeMayNotTouchAsSuch) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const test::TempDir folder;
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::copy(test::vmscope_path(), folder / "vmscope");
  const test::ChildOptions as_nobody{.folder = folder.path(), .user = 65534};
  test::Child jvm(jdk().command({"Idle"}));
  jvm.wait_for_line("ready");

  const nlohmann::json listing = listing_of(jvm.pid(), test::run({"./vmscope", "ps", "--json"}, as_nobody));
  EXPECT_EQ(listing.at("user"), "root");
  EXPECT_EQ(listing.at("program"), "Idle");
  EXPECT_EQ(listing.at("obstacle"), "no permission");
  jvm.close_input();
  EXPECT_EQ(jvm.wait(), 0);
}

}  // namespace
}  // namespace vmscope
