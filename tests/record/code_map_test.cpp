// The code map against the JVM's own accounts: jcmd, JVMTI and javap.

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <thread>

#include "harness.h"
#include "hotspot/attach.h"
#include "model/java_names.h"

namespace vmscope::test {
namespace {

using namespace model;
using namespace std::chrono_literals;
using testing::IsEmpty;

std::unique_ptr<Recording> record_pid(pid_t pid, const Words& options) {
  const TempDir folder;
  const Result result =
      run(Words{vmscope_path(), "record", "-o", folder / "r.vmscope"} + options + Words{std::to_string(pid)});
  EXPECT_EQ(result.status, 0) << result.err;
  return std::make_unique<Recording>(folder / "r.vmscope");
}

/// The latest compilation at each address.
std::map<uint64_t, CompilationId> by_start(const CodeMap& code) {
  std::map<uint64_t, CompilationId> ids;
  for (uint32_t i = 0; i < code.compilations.size(); ++i) ids[code.compilations[i].start] = CompilationId{i};
  return ids;
}

/// A line of the oracle's with its classes named as ours are.
std::string normalised(const std::string& line) {
  std::istringstream words(line);
  std::string result;
  words >> result;
  for (std::string word; words >> word;) {
    const size_t end = word.find(";.");
    std::string holder = word.substr(1, end - 1);
    // JVMTI adds a hidden or anonymous class's address or hash.
    if (const size_t last = holder.find_last_of("./");
        last != std::string::npos && std::isdigit(holder[last + 1]) != 0)
      holder.resize(last);
    result += ' ' + model::class_display_name(holder) + word.substr(end + 1);
  }
  return result;
}

Words chains_of(const Profile& profile, const MachineCode& code) {
  const Compilation& compilation = profile.code[code.compilation];
  Words lines;
  for (const MachineCode::Position& position : code.positions) {
    std::string& line = lines.emplace_back(std::to_string(position.end));
    int32_t bci = position.bci;
    for (uint32_t scope = position.scope;; scope = compilation.scopes[scope].caller) {
      const JavaMethod& method = profile.code[compilation.scopes[scope].method];
      line += fmt::format(" {}{}@{}", profile.frames[method.function].name, method.descriptor, bci);
      bci = compilation.scopes[scope].bci;
      if (scope == 0) break;
    }
  }
  return lines;
}

void expect_chains(const Profile& profile, const std::string& oracle_file) {
  std::map<uint64_t, Words> expected;
  std::ifstream file(oracle_file);
  Words* lines = nullptr;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("method ")) {
      (lines = &expected[std::stoull(line.substr(7))])->clear();
    } else {
      lines->push_back(normalised(line));
    }
  }
  ASSERT_GT(expected.size(), 500);
  std::map<uint64_t, const MachineCode*> ours;
  for (const MachineCode& code : profile.code.machine_code)
    ours[profile.code[code.compilation].start] = &code;
  for (const auto& [address, chains] : expected) {
    ASSERT_TRUE(ours.contains(address)) << address;
    ASSERT_EQ(chains_of(profile, *ours[address]), chains) << address;
  }
}

void expect_listed(const Profile& profile, const std::string& code_list) {
  const auto ours = by_start(profile.code);
  size_t count = 0;
  std::istringstream lines(code_list);
  // 1234 4 0 java.lang.String.length()I [0xHEADER, 0xSTART - 0xEND]
  for (std::string line; std::getline(lines, line);) {
    uint32_t id = 0;
    uint32_t tier = 0;
    int state = 0;
    std::string name, header, start, dash, end;
    if (!(std::istringstream(line) >> id >> tier >> state >> name >> header >> start >> dash >> end))
      continue;
    ++count;
    const auto found = ours.find(std::stoull(start, nullptr, 16));
    ASSERT_NE(found, ours.end()) << line;
    const Compilation& compilation = profile.code[found->second];
    const JavaMethod& method = profile.code[compilation.method()];
    ASSERT_EQ(compilation.compile_id, id) << line;
    ASSERT_EQ(compilation.tier, tier) << line;
    ASSERT_EQ(compilation.start + compilation.size, std::stoull(end, nullptr, 16)) << line;
    if (name.find("/0x") == std::string::npos) {
      ASSERT_EQ(profile.frames[method.function].name + method.descriptor, name);
    }
    const bool has_ended =
        std::ranges::count(profile.code.endings, found->second, &CodeEnding::compilation) != 0;
    ASSERT_TRUE(state <= 0 || has_ended) << line;
  }
  EXPECT_GT(count, 500);
}

/// Compares the bytecodes of one class's positions with javap's listing.
void expect_bytecodes(const Profile& profile, const Jdk& jdk, const std::string& type) {
  std::map<std::string, std::map<int32_t, std::string>> listed;  // By descriptor and name.
  std::istringstream lines(run({jdk.tool("javap"), "-J-XX:TieredStopAtLevel=1", "-c", "-p", "-s", type}).out);
  const std::regex instruction(
      R"( +(\d+): ([a-z]\w*)(?:.*// (?:Field|Method|InterfaceMethod|class) (.*))?.*)");
  std::string name, key;
  for (std::string line; std::getline(lines, line);) {
    if (std::smatch match; std::regex_match(line, match, instruction)) {
      listed[key][std::stoi(match[1])] = match[2].str() + ' ' + match[3].str();
    } else if (line.starts_with("    descriptor: ")) {
      key = name + line.substr(line.find(": ") + 2);
    } else if (const size_t open = line.find('('); open != std::string::npos) {
      name = line.substr(line.rfind(' ', open) + 1, open - line.rfind(' ', open) - 1);
      name = type + '.' + (name == type ? "<init>" : name);
    }
  }
  size_t with_operands = 0;
  for (const MachineCode& code : profile.code.machine_code) {
    for (const MachineCode::Position& position : code.positions) {
      const JavaMethod& method = profile.code[profile.code[code.compilation].scopes[position.scope].method];
      const auto found = listed.find(profile.frames[method.function].name + method.descriptor);
      if (found == listed.end() || position.bci < 0) continue;
      const std::string& expected = found->second[position.bci];
      std::string mnemonic, operand, ours, our_operand;
      std::istringstream(expected) >> mnemonic >> operand;
      std::istringstream(position.bytecode) >> ours >> our_operand;
      ASSERT_EQ(ours, mnemonic == "iinc_w" ? "iinc" : mnemonic) << found->first << '@' << position.bci;
      if (operand.empty() || mnemonic.starts_with("ldc") || operand.find('[') < operand.find(':')) continue;
      std::erase(operand = operand.substr(0, operand.find(':')), '"');
      std::ranges::replace(operand, '/', '.');
      ASSERT_THAT(our_operand, testing::AnyOf(operand, type + '.' + operand))
          << found->first << '@' << position.bci;
      ++with_operands;
    }
  }
  EXPECT_GT(with_operands, 10);
}

using CodeMaps = JdkTest;
VMSCOPE_ON_EVERY_JDK(CodeMaps);

TEST_P(CodeMaps, OfJavacEqualTheJvmsOwnAccounts) {
  const TempDir folder;
  // No code is freed, so what the JVM lists is still there for us.
  Child javac(jdk().command({"-XX:-UseCodeCacheFlushing", "-XX:-MethodFlushing", "-Xnoclassgc",
                             "-Djava.io.tmpdir=" + folder / "", "JavacLoop", "60"}));
  javac.wait_for_line("ready");
  // Code from before and after a first attach is coarse and precise.
  std::this_thread::sleep_for(1s);
  record_pid(javac.pid(), {"-d", "1s"});
  const auto no_flags = [](std::string_view) { return std::nullopt; };
  ASSERT_EQ(
      hotspot::load_agent(hotspot::find_jvm(javac.pid()), no_flags, VMSCOPE_INLINE_ORACLE, folder / "oracle"),
      0);
  const auto jcmd = [&](const char* command) {
    return run({jdk().tool("jcmd"), std::to_string(javac.pid()), command}).out;
  };
  const std::string code_list = jdk().version >= 11 ? jcmd("Compiler.codelist") : "";
  const auto recording = record_pid(javac.pid(), {"-d", "10ms", "--code", "."});
  javac.signal(SIGKILL);

  const Profile& profile = recording->profile;
  expect_chains(profile, folder / "oracle");
  if (jdk().version >= 11) expect_listed(profile, code_list);
  expect_bytecodes(profile, jdk(), "java.util.HashMap");
  for (const bool is_precise : {false, true})
    EXPECT_GT(std::ranges::count(profile.code.compilations, is_precise, &Compilation::is_precise), 100);
  for (const char* stub : {"Interpreter", "call_stub", "jbyte_disjoint_arraycopy"})
    EXPECT_THAT(profile.code.stubs, testing::Contains(testing::Field(&Stub::name, testing::HasSubstr(stub))));
}

/// Each sample must have the name that its own stack spells, and lie within the life of its compilation.
void expect_true_names(const Recording& recording) {
  const CodeMap& code = recording.profile.code;
  std::map<CompilationId, Nanos> freed;
  for (const CodeEnding& ending : code.endings) {
    if (ending.kind == CodeEnding::Kind::kFreed) freed[ending.compilation] = ending.time;
  }
  std::map<uint64_t, std::set<std::string>> occupants;
  size_t placed = 0;
  for (size_t i = 0; i < recording.samples.size(); ++i) {
    const Sampled& sample = recording.samples[i];
    if (!sample.is_whole()) continue;
    int number = 0;
    for (const std::string& name : sample.names) {
      if (name == "CodeChurn.zero" || name == "CodeChurn.one")
        number = number * 2 + (name == "CodeChurn.one" ? 1 : 0);
      if (name.starts_with("CodeChurn$Class") && !name.ends_with("<init>")) {
        ASSERT_THAT(name, testing::StartsWith(fmt::format("CodeChurn$Class{:05}.", number))) << sample.text();
      }
    }
    const CodePlace place = recording.profile.cpu_samples[i].place;
    if (!place) continue;
    const Compilation& compilation = code[place.compilation];
    const std::string& name = recording.profile.frames[code[compilation.method()].function].name;
    ASSERT_TRUE(sample.has(name)) << name << " is not in " << sample.text();
    if (freed.contains(place.compilation)) {
      ASSERT_LE(sample.time, freed[place.compilation]) << name;
    }
    placed += name.starts_with("CodeChurn$Class") ? 1 : 0;
  }
  EXPECT_GT(placed, 20);
  for (const Compilation& compilation : code.compilations)
    occupants[compilation.start].insert(recording.profile.frames[code[compilation.method()].function].name);
  EXPECT_THAT(occupants, testing::Contains(testing::Pair(testing::_, testing::SizeIs(testing::Gt(1)))))
      << "no address was reused";
  EXPECT_THAT(freed, testing::Not(IsEmpty()));
}

Command churn(const Jdk& jdk) {
  Words options = {"-XX:+UseSerialGC",
                   "-Xmx32m",
                   "-Xbatch",
                   "-XX:ReservedCodeCacheSize=4m",
                   "-XX:CICompilerCount=2",
                   "-XX:CompileCommand=quiet",
                   "-XX:CompileCommand=dontinline,CodeChurn$Class*::run",
                   "-XX:-UseInlineCaches"};
  // The sweeper frees code sooner the more it is told to fear a full cache.
  if (jdk.version >= 11 && jdk.version <= 17) options.emplace_back("-XX:StartAggressiveSweepingAt=95");
  return jdk.command(options + Words{"CodeChurn", "2000"});
}

TEST_P(CodeMaps, NeverNameAnEarlierOccupant) {
  expect_true_names(*record(churn(jdk()), perf_absence() ? timer_options() : kPerfOptions));
}

using CodeMapsOnce = DefaultJdkTest;

TEST_F(CodeMapsOnce, NeverNameAnEarlierOccupantWithoutTheAgent) {
  VMSCOPE_NEEDS_PERF();
  expect_true_names(*record(churn(jdk()), kNoAgentOptions));
}

TEST_F(CodeMapsOnce, AreLeftOutUnlessAskedFor) {
  const auto recording = record(jdk().command({"CodeChurn", "200"}), {"-e", "cpu"});
  EXPECT_EQ(recording->profile.code, CodeMap());
  EXPECT_THAT(recording->samples, testing::Not(IsEmpty()));
}

}  // namespace
}  // namespace vmscope::test
