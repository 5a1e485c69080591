// `vmscope jit` on calls whose fate is known.

#include <nlohmann/json.hpp>

#include <filesystem>
#include <thread>

#include "harness.h"

namespace vmscope::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kKernels = "Inlining$Kernels.";

std::unique_ptr<Child> start_inlining(const Jdk& jdk) {
  Words options = {"-Xbatch", "-XX:-TieredCompilation", "-XX:CompileCommand=quiet",
                   "-XX:CompileCommand=exclude,Inlining::excluded"};
  for (const char* kernel : {"all", "calls*", "surprised"})
    options.push_back(std::string("-XX:CompileCommand=dontinline,Inlining$Kernels::") + kernel);
  auto jvm = std::make_unique<Child>(jdk.command(options + Words{"Inlining"}));
  jvm->wait_for_line("ready");
  return jvm;
}

json jit(const Words& arguments) {
  const Result result = run(Words{vmscope_path(), "jit", "--json"} + arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return json::parse(result.out);
}

/// The first row that has all the values of `wanted`; an empty one if there is none.
json row_with(const json& rows, const json& wanted) {
  for (const json& row : rows) {
    json merged = row;
    merged.update(wanted);
    if (merged == row) return row;
  }
  return json::object();
}

Words our_files_in_tmp(pid_t pid) {
  Words open_files;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/fd")) {
    std::error_code closed;
    const std::string target = std::filesystem::read_symlink(entry, closed);
    if (target.starts_with("/tmp/.vmscope-")) open_files.push_back(target);
  }
  return open_files;
}

void expect_log_to_end(pid_t pid) {
  for (int waits = 0; waits < 1000 && !our_files_in_tmp(pid).empty(); ++waits)
    std::this_thread::sleep_for(10ms);
  EXPECT_THAT(our_files_in_tmp(pid), IsEmpty());
}

using Jit = JdkTest;
VMSCOPE_ON_EVERY_JDK(Jit);

TEST_P(Jit, ExplainsCallsAndDeoptimisationsAfterALateAttach) {
  const TempDir folder;
  const std::string path = folder / "r.vmscope";
  auto jvm = start_inlining(jdk());
  const auto recorder = start_recorder(jvm->pid(), path, Words{"-d", "1500ms"} + timer_options());
  std::this_thread::sleep_for(500ms);
  jvm->write("surprise\n");
  ASSERT_EQ(recorder->wait(), 0) << recorder->err();
  jvm.reset();

  const json all = jit({path});
  const json big =
      row_with(all["not_inlined"], {{"method", kKernels + "tooBig"}, {"caller", kKernels + "callsBig"}});
  EXPECT_EQ(big.value("evidence", ""), "inferred") << all["not_inlined"];
  EXPECT_THAT(big.value("reason", ""),
              testing::MatchesRegex("too big: [0-9]+ bytes of bytecode, and C2 inlines at most 325 .*"));
  const json many = row_with(all["not_inlined"], {{"caller", kKernels + "callsMany"}});
  EXPECT_THAT(many.value("reason", ""), HasSubstr("megamorphic")) << many;
  EXPECT_EQ(row_with(all["not_inlined"], {{"caller", kKernels + "callsSmall"}}), json::object());
  EXPECT_GT(all["coarse_samples"], 0);

  const json trap = row_with(all["deoptimizations"], {{"method", kKernels + "surprised"}});
  EXPECT_EQ(trap.value("reason", ""), "unstable_if") << all["deoptimizations"];
  EXPECT_EQ(trap.value("count", 0), 1);
  const json surprised = jit({path, "surprised"})["compilations"];
  ASSERT_EQ(surprised.size(), 2) << surprised;
  EXPECT_EQ(row_with(surprised, {{"state", "in use"}}).value("precise", false), true) << surprised;
  EXPECT_NE(row_with(surprised, {{"created_s", nullptr}}).value("state", "in use"), "in use") << surprised;

  const Result interpreted = run({vmscope_path(), "jit", path, "excluded"});
  EXPECT_THAT(interpreted.out, HasSubstr("Inlining.excluded has no machine code: it is only interpreted"));
  const Result unknown = run({vmscope_path(), "jit", path, "Kernels.callBig"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_THAT(unknown.err, HasSubstr("The nearest names are: " + kKernels + "callsBig, "));
}

TEST_P(Jit, RecompilesForPrecisePositionsAndTheJitsOwnReasons) {
  const auto jvm = start_inlining(jdk());
  const Result result = run({vmscope_path(), "jit", "--json", "-d", "2s", std::to_string(jvm->pid()),
                             "--recompile", "Kernels.calls"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("Recompiling Inlining$Kernels: the JVM pauses briefly and discards"));
  const json report = json::parse(result.out);

  const json small =
      row_with(report["compilations"],
               {{"method", kKernels + "callsSmall"}, {"state", "in use"}, {"osr_bci", nullptr}});
  ASSERT_EQ(small.value("precise", false), true) << report["compilations"];
  const json outer = row_with(small["inlined"], {{"method", "Inlining$Small.outer"}, {"bci", 9}});
  EXPECT_EQ(
      row_with(outer.value("inlined", json::array()), {{"method", "Inlining$Small.inner"}}).value("bci", 0),
      1)
      << small;

  const json big = row_with(report["not_inlined"], {{"method", kKernels + "tooBig"}});
  EXPECT_EQ(big.value("evidence", ""), jdk().version >= 11 ? "observed" : "inferred")
      << report["not_inlined"];
  EXPECT_THAT(big.value("reason", ""), HasSubstr(jdk().version >= 11 ? "hot method too big" : "too big"));

  expect_log_to_end(jvm->pid());
  jvm->close_input();
  EXPECT_EQ(jvm->wait(), 0);
  EXPECT_EQ(jvm->out(), "ready\n");
}

using JitOnce = DefaultJdkTest;

TEST_F(JitOnce, TheJvmsLogEndsWithAKilledRecorder) {
  const TempDir folder;
  const auto jvm = start_inlining(jdk());
  const auto recorder = start_recorder(jvm->pid(), folder / "r.vmscope", {"--recompile", "callsBig"});
  Words logs;
  for (; logs.empty() && recorder->running(); std::this_thread::sleep_for(10ms))
    logs = our_files_in_tmp(jvm->pid());
  ASSERT_EQ(logs.size(), 1) << recorder->err();
  recorder->signal(SIGKILL);
  expect_log_to_end(jvm->pid());
  for (int waits = 0; waits < 1000 && std::filesystem::exists(logs[0]); ++waits)
    std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(std::filesystem::exists(logs[0]));
}

TEST_F(JitOnce, RecompilesNothingForANameThatIsUnknownOrTooShort) {
  const auto jvm = start_inlining(jdk());
  for (const char* method : {"noSuchMethod", "."}) {
    const Result result = run({vmscope_path(), "jit", "-d", "300ms", std::to_string(jvm->pid()), "callsBig",
                               "--recompile", method});
    EXPECT_THAT(result.err, HasSubstr("Nothing is recompiled"));
    EXPECT_THAT(result.out, testing::Not(HasSubstr("retired")));
  }
}

TEST_F(JitOnce, RecompilesNoLoopThatWouldStayInterpreted) {
  Child jvm(jdk().command({"-Xbatch", "ThreadWork", "spinning-holder", "0"}));
  jvm.wait_for_line("ready");
  const Result result = run(
      {vmscope_path(), "jit", "-d", "1s", "--recompile", std::to_string(jvm.pid()), "lambda$spinningHolder"});
  EXPECT_THAT(result.err, testing::ContainsRegex(
                              "Nothing is recompiled: ThreadWork.lambda.spinningHolder.* is in a hot loop"));
}

TEST_F(JitOnce, SaysThatTheJitIsOff) {
  Child jvm(jdk().command({"-Xint", "Idle"}));
  jvm.wait_for_line("ready");
  EXPECT_THAT(run({vmscope_path(), "jit", "-d", "10ms", std::to_string(jvm.pid())}).err,
              HasSubstr("The JIT is off"));
}

}  // namespace
}  // namespace vmscope::test
