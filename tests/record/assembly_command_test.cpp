#include <nlohmann/json.hpp>

#include <csignal>

#include "kernels.h"

namespace vmscope::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class AssemblyCommand : public DefaultJdkTest {
 protected:
  void record_kernels(const Words& options) const {
    Child program(kernels(jdk(), {}, 150));
    program.wait_for_line("ready");
    const auto recorder = start_recorder(program.pid(), path_, options);
    program.write("go\n");
    program.wait_for_line("done");
    recorder->signal(SIGINT);
    ASSERT_EQ(recorder->wait(), 0) << recorder->err();
  }

  Result try_asm(const Words& arguments) const {
    return run(Words{vmscope_path(), "asm", path_} + arguments);
  }

  std::string run_asm(const Words& arguments) const {
    const Result result = try_asm(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  void check_json() const {
    const json compilation = json::parse(run_asm({"Kernels.divides", "--json"}))["compilations"][0];
    EXPECT_EQ(compilation["method"], "Kernels.divides");
    EXPECT_EQ(compilation["tier"], 4);
    EXPECT_EQ(compilation["precise"], false);
    uint64_t next = compilation["start"];
    uint64_t samples = 0;
    for (const json& instruction : compilation["instructions"]) {
      EXPECT_GE(instruction.at("address"), next);
      next = instruction["address"].get<uint64_t>() + instruction["size"].get<uint64_t>();
      samples += instruction.at("samples").get<uint64_t>();
      EXPECT_EQ(instruction.at("frames").back().at("method"), "Kernels.divides");
      EXPECT_TRUE(instruction["frames"][0].at("line").is_number() &&
                  instruction["frames"][0].at("bci").is_number());
      const std::string text = instruction.at("text");
      if (text.starts_with("idiv")) {
        EXPECT_EQ(instruction.at("role"), "division");
        EXPECT_EQ(instruction["exact"], false);
      } else if (text.ends_with("0x3ff00003")) {
        EXPECT_TRUE(instruction.at("role").is_null());
      }
    }
    EXPECT_GT(samples, 0);
    EXPECT_EQ(compilation["samples"], samples);
    EXPECT_THAT(run_asm({"--id", compilation["id"].dump()}),
                testing::StartsWith("Kernels.divides(int, int)"));
  }

  void check_terminal() const {
    // Under contention, the time of `locks` may go to the JVM.
    EXPECT_THAT(run_asm({}), ContainsRegex("^Kernels.(locks|divides)"));
    const std::string hot = run_asm({"Kernels.divides"});
    EXPECT_THAT(hot, AllOf(HasSubstr("Hottest region"), HasSubstr("Left out:"), HasSubstr("--recompile"),
                           ContainsRegex("/-*> "), ContainsRegex("idiv +[er]"),
                           Not(HasSubstr("deoptimisation handler")), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(
        run_asm({"Kernels.divides", "--all", "--syntax", "att"}),
        AllOf(ContainsRegex("idiv +%"), HasSubstr("deoptimisation handler"), Not(HasSubstr("Left out:"))));

    EXPECT_THAT(
        run_asm({"--source", folder_.path(), "--source", VMSCOPE_PROGRAM_SOURCES, "Kernels.late", "--all"}),
        AllOf(ContainsRegex(R"(Kernels\$Node.mix:[0-9]+ in Kernels.late:[0-9]+)"),
              HasSubstr("return (hash * value) ^ (hash >>> 3);"), ContainsRegex(R"(\[[0-9]+: i[a-z]+\])"),
              Not(HasSubstr("--recompile"))));
  }

  void check_what_cannot_be_shown() const {
    EXPECT_THAT(run_asm({"Kernels.floating"}), HasSubstr("--code"));
    EXPECT_EQ(json::parse(run_asm({"Kernels.floating", "--json"}))["compilations"], json::array());
    const Result unknown = try_asm({"Kernels.divide5"});
    EXPECT_EQ(unknown.status, 1);
    EXPECT_THAT(unknown.err, HasSubstr("Kernels.divides"));
    EXPECT_EQ(try_asm({"--id", "999999"}).status, 1);
    EXPECT_EQ(try_asm({"--syntax", "arm"}).status, 2);
  }

  TempDir folder_;
  std::string path_ = folder_ / "kernels.vmscope";
};

TEST_F(AssemblyCommand, ExplainsARecordingAfterTheJvmHasGone) {
  ASSERT_NO_FATAL_FAILURE(record_kernels(timer_options()));
  check_json();
  check_terminal();
  check_what_cannot_be_shown();
}

}  // namespace
}  // namespace vmscope::test
