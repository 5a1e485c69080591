#include <fstream>
#include <random>
#include <sstream>

#include "harness.h"
#include "views/assembly/json.h"
#include "views/assembly/terminal.h"

namespace vmscope::test {
namespace {

using analysis::Listing;
using model::MachineCode;

/// The offsets at which objdump finds instructions.
std::vector<size_t> objdump_boundaries(const std::string& bytes) {
  const TempDir folder;
  std::ofstream(folder / "code", std::ios::binary) << bytes;
  const Result result =
      run({"objdump", "-Dz", "-bbinary", "-mi386:x86-64", "--no-show-raw-insn", folder / "code"});
  EXPECT_EQ(result.out.find("(bad)"), std::string::npos);
  std::vector<size_t> offsets;
  std::istringstream lines(result.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(":\t") != std::string::npos) offsets.push_back(std::stoull(line, nullptr, 16));
  }
  return offsets;
}

void expect_objdumps_boundaries(const model::Profile& profile) {
  const analysis::CodeIndex index(profile);
  std::string all;  // With nops in place of the data, of which objdump knows nothing.
  std::vector<size_t> ours;
  std::map<Listing::Data::Kind, size_t> data_bytes;
  for (const MachineCode& code : profile.code.machine_code) {
    const Listing listing = analysis::annotate(index, code.compilation, machine::Syntax::kIntel);
    const uint64_t start = profile.code[code.compilation].start;
    const uint64_t shift = all.size() - start;
    all += code.bytes;
    for (const Listing::Instruction& instruction : listing.instructions)
      ours.push_back(instruction.address + shift);
    for (const Listing::Data& data : listing.data) {
      EXPECT_NE(data.kind, Listing::Data::Kind::kUnknown)
          << index.name(code.compilation) << ": " << data.text;
      if (data.address < start) continue;
      data_bytes[data.kind] += data.size;
      for (uint64_t at = data.address + shift; at < data.address + shift + data.size; ++at) {
        all[at] = '\x90';
        ours.push_back(at);
      }
    }
  }
  std::ranges::sort(ours);
  const std::vector<size_t> theirs = objdump_boundaries(all);
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  EXPECT_TRUE(our == ours.end() && their == theirs.end()) << "at instruction " << our - ours.begin();

  EXPECT_GT(profile.code.machine_code.size(), 100);
  EXPECT_GT(data_bytes[Listing::Data::Kind::kPatchRecord], 0);
  EXPECT_LT(data_bytes[Listing::Data::Kind::kRemains], all.size() / 100);
  testing::Test::RecordProperty("instructions", static_cast<int>(ours.size()));
  testing::Test::RecordProperty("compilations", static_cast<int>(profile.code.machine_code.size()));
}

void damage(MachineCode& code, std::mt19937& random) {
  const auto offset = [&] {
    return static_cast<uint32_t>(random() % 8 == 0 ? UINT32_MAX - random() % 8
                                                   : random() % (code.bytes.size() + 2));
  };
  for (uint32_t count = random() % 40; count != 0; --count)
    code.bytes[random() % code.bytes.size()] = static_cast<char>(random());
  for (uint32_t* field : {&code.verified_entry, &code.osr_entry, &code.frame_complete, &code.stubs,
                          &code.exception_handler, &code.deopt_handler, &code.frame_size}) {
    if (random() % 6 == 0) *field = offset();
  }
  for (MachineCode::Mark& mark : code.marks) {
    if (random() % 8 == 0) mark.offset = offset();
    if (random() % 8 == 0) mark.kind = static_cast<MachineCode::Mark::Kind>(random() % 16);
  }
  for (MachineCode::Position& position : code.positions) {
    if (random() % 8 == 0) position = {offset(), offset(), static_cast<int32_t>(offset()), "\x1b[2J"};
  }
  if (random() % 4 == 0) code.bytes.resize(random() % code.bytes.size());
  if (random() % 4 == 0) code.constants.resize(random() % 100, '\x7f');
}

void expect_damage_to_be_harmless(model::Profile profile) {
  std::mt19937 random(1);
  profile.code.machine_code.resize(std::min<size_t>(profile.code.machine_code.size(), 600));
  for (MachineCode& code : profile.code.machine_code) damage(code, random);
  const analysis::CodeIndex index(profile);
  for (const MachineCode& code : profile.code.machine_code) {
    const Listing listing = analysis::annotate(index, code.compilation, machine::Syntax::kAtt);
    size_t covered = 0;
    for (const Listing::Instruction& instruction : listing.instructions) covered += instruction.size;
    for (const Listing::Data& data : listing.data) covered += data.size;
    EXPECT_EQ(covered, code.constants.size() + code.bytes.size());
    std::string text = views::terminal_assembly(index, listing, {.shows_all = random() % 2 == 0});
    views::json_assembly(index, std::span(&code.compilation, 1), machine::Syntax::kIntel, {}, "",
                         [&](std::string_view part) { text += part; });
    EXPECT_EQ(text.find('\x1b'), std::string::npos);
  }
}

using AssemblyDecoding = DefaultJdkTest;

// One test, since the recording is most of its time.
TEST_F(AssemblyDecoding, JavacDecodesAsByObjdumpAndSurvivesDamage) {
  if (run({"objdump", "--version"}).status != 0) GTEST_SKIP() << "binutils is not installed";
  const TempDir folder;
  const std::string path = folder / "javac.vmscope";
  const Result result = run(Words{vmscope_path(), "record", "--code", ".", "-o", path, "--"} +
                            jdk().command({"-Djava.io.tmpdir=" + folder.path(), "JavacLoop", "4"}));
  if (result.err.find("src.zip") != std::string::npos) GTEST_SKIP() << "This JDK has no sources to compile";
  ASSERT_EQ(result.status, 0) << result.err;
  const Recording recording(path);
  expect_objdumps_boundaries(recording.profile);
  expect_damage_to_be_harmless(recording.profile);
}

}  // namespace
}  // namespace vmscope::test
