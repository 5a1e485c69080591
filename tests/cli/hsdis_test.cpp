#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <filesystem>

#include "support/jdk_test.h"
#include "support/temp_dir.h"

namespace vmscope {
namespace {

namespace fs = std::filesystem;
using test::Result;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const fs::path kPlugin =
    fs::path(test::vmscope_path()).parent_path().parent_path() / "lib/vmscope/hsdis-amd64.so";

/// What a JVM prints for one method that has a loop and calls.
std::string print_assembly(const std::string& java, const std::string& library_path,
                           const std::string& options) {
  const Result result = test::run(
      {java, "-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:CompileCommand=compileonly,java.lang.String::hashCode",
       "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintAssembly", "-XX:PrintAssemblyOptions=" + options,
       "-version"},
      {.environment = {"LD_LIBRARY_PATH=" + library_path}});
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

Result hsdis(test::Command arguments) {
  arguments.insert(arguments.begin(), {test::vmscope_path(), "hsdis"});
  return test::run(arguments);
}

using PrintAssembly = test::JdkTest;
VMSCOPE_ON_EVERY_JDK(PrintAssembly);

TEST_P(PrintAssembly, ShowsInstructionsInEitherSyntax) {
  const std::string att = print_assembly(jdk().java, kPlugin.parent_path(), "");
  EXPECT_THAT(att, ContainsRegex("\n +0x[0-9a-f]{16}:[ \t]+push   %rbp"));
  EXPECT_THAT(att, ContainsRegex("mov    %eax,-0x[0-9a-f]+\\(%rsp\\)"));
  // JMH takes a destination for one only if it is a word by itself.
  EXPECT_THAT(att, ContainsRegex("call   0x0000[0-9a-f]{12} +;"));

  const std::string intel = print_assembly(jdk().java, kPlugin.parent_path(), "intel");
  EXPECT_THAT(intel, ContainsRegex("mov    DWORD PTR \\[rsp-0x[0-9a-f]+\\],eax"));
}

/// The plugin's output for `code` at 0x1000. The host, if any, names every address and marks the ends of
/// lines.
std::string decode(std::string_view code, bool with_host) {
  using Event = void* (*)(void*, const char*, void*);
  using Decode = uintptr_t (*)(uintptr_t, uintptr_t, const char*, uintptr_t, Event, void*, void*, void*,
                               const char*, int);
  const auto entry =
      reinterpret_cast<Decode>(dlsym(dlopen(kPlugin.c_str(), RTLD_NOW), "decode_instructions_virtual"));
  if (entry == nullptr) return dlerror();
  const Event host = [](void* stream, const char* event, void* argument) -> void* {
    if (event == std::string_view("addr")) std::fprintf(static_cast<FILE*>(stream), "<%p>", argument);
    if (event == std::string_view("/insn")) std::fprintf(static_cast<FILE*>(stream), " |%p|", argument);
    return argument;
  };
  const test::TempDir dir;
  FILE* out = std::fopen((dir / "out").c_str(), "w");
  const uintptr_t end = 0x1000 + code.size();
  EXPECT_EQ(
      entry(0x1000, end, code.data(), code.size(), with_host ? host : nullptr, out, nullptr, out, nullptr, 0),
      end);
  std::fclose(out);
  return os::read_file(dir / "out").value();
}

TEST(Plugin, LetsTheHostNameAddressesAndGoesOnAfterData) {
  EXPECT_EQ(decode("\x06\x74\x10\xe8", true),
            ".byte  0x06 |0x1001|je     <0x1013> |0x1003|.byte  0xe8 |0x1004|");
}

TEST(Plugin, ShowsTheTailOfAPatchSiteAsData) {
  // The jump, the tail, a `ret`, the record, the call; then the jump back.
  const std::string site(
      "\xe9\x09\0\0\0"
      "\0\0\0"
      "\xc3"
      "\xb8\0\x0d\x05\x08"
      "\xe8\0\0\0\0",
      19);
  EXPECT_THAT(decode(site + "\xeb\xeb", true), HasSubstr("|0x1005|.byte  0x00,0x00,0x00 |0x1008|ret"));
  EXPECT_THAT(decode(site + "\xeb\xec", true), Not(HasSubstr(".byte")));
}

TEST(Plugin, PrintsWholeLinesWithoutAHost) {
  EXPECT_EQ(decode("\x74\x10\xc3", false),
            "  0x0000000000001000: je     0x0000000000001012\n  0x0000000000001002: ret\n");
}

TEST(Hsdis, SaysHowToUseThePlugin) {
  const Result result = hsdis({});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              HasSubstr("LD_LIBRARY_PATH='" + fs::canonical(kPlugin).parent_path().string() + "'"));
  EXPECT_EQ(hsdis({"--force"}).status, 2);
}

class Install : public testing::Test {
 protected:
  std::string file(const std::string& name, std::string_view content = "") const {
    fs::create_directories(fs::path(dir_ / name).parent_path());
    return dir_.write(name, content);
  }

  bool is_plugin(const std::string& name) const {
    return os::read_file(dir_ / name) == os::read_file(kPlugin);
  }

  test::TempDir dir_;
};

TEST_F(Install, MakesAJdkPrintAssembly) {
  if (const auto reason = test::default_jdk().absence()) GTEST_SKIP() << *reason;
  const fs::path home = fs::canonical(test::default_jdk().java).parent_path().parent_path();
  ASSERT_EQ(test::run({"cp", "-rs", home, dir_ / "jdk"}).status, 0);
  // These find the home from their own real paths.
  for (const auto& entry : fs::recursive_directory_iterator(home)) {
    const std::string name = entry.path().filename();
    const fs::path copy = fs::path(dir_ / "jdk") / entry.path().lexically_relative(home);
    if (name.ends_with("hsdis-amd64.so")) fs::remove(copy);
    if (entry.is_regular_file() && (name == "java" || name == "libjli.so" || name == "libjvm.so")) {
      fs::remove(copy);
      fs::copy_file(entry.path(), copy);
    }
  }
  const std::string java = dir_ / "jdk/bin/java";
  EXPECT_THAT(print_assembly(java, "", ""), Not(HasSubstr("%rbp")));
  EXPECT_THAT(hsdis({"--install", java}).out, HasSubstr("Installed"));
  EXPECT_THAT(print_assembly(java, "", ""), HasSubstr("push   %rbp"));
}

TEST_F(Install, KnowsEachLayout) {
  for (const char* name :
       {"8/jre/lib/amd64/server/libjvm.so", "8/bin/java", "8/jre/bin/java",
        "nested/lib/jvm/lib/server/libjvm.so", "nested/lib/jvm/bin/java", "nested/bin/tool"}) {
    file(name);
  }
  fs::create_symlink("../lib/jvm/bin/java", dir_ / "nested/bin/java");
  for (const std::string jdk : {"8", "8/bin/java", "8/jre", "8/jre/bin/java", "nested", "nested/bin/java"}) {
    const std::string plugin = jdk.starts_with('8') ? "8/jre/lib/amd64/server/hsdis-amd64.so"
                                                    : "nested/lib/jvm/lib/server/hsdis-amd64.so";
    EXPECT_EQ(hsdis({"--install", dir_ / jdk}).status, 0) << jdk;
    EXPECT_TRUE(is_plugin(plugin)) << jdk;
    fs::remove(dir_ / plugin);
  }
}

TEST_F(Install, ReplacesAnotherPluginOnlyByForce) {
  file("lib/server/libjvm.so");
  for (const std::string place :
       {"lib/server/libhsdis-amd64.so", "lib/server/hsdis-amd64.so", "lib/hsdis-amd64.so"}) {
    fs::create_symlink(file("theirs.so", "theirs"), dir_ / place);
    const Result refused = hsdis({"--install", dir_.path()});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, testing::AllOf(HasSubstr(place), HasSubstr("--force")));
    EXPECT_EQ(os::read_file(dir_ / place), "theirs");

    EXPECT_EQ(hsdis({"--install", dir_.path(), "--force"}).status, 0);
    EXPECT_TRUE(is_plugin(place));
    EXPECT_EQ(os::read_file(dir_ / "theirs.so"), "theirs");
    EXPECT_THAT(hsdis({"--install", dir_.path()}).out, HasSubstr("Already installed"));
    fs::remove(dir_ / place);
  }
}

TEST_F(Install, RefusesWhatIsNoJdkOfItsOwn) {
  file("linked/lib/server/other");
  fs::create_symlink(file("real/lib/server/libjvm.so"), dir_ / "linked/lib/server/libjvm.so");
  for (const auto& [jdk, cause] : {std::pair("absent", "No such file"),
                                   {"real/lib", "is not a HotSpot JDK"},
                                   {"linked", "is a link to"}}) {
    const Result result = hsdis({"--install", dir_ / jdk});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_FALSE(fs::exists(dir_ / "real/lib/server/hsdis-amd64.so"));
}

}  // namespace
}  // namespace vmscope
