#include <fmt/core.h>

#include <set>

#include "kernels.h"
#include "views/assembly/wording.h"

namespace vmscope::test {
namespace {

using analysis::Listing;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

struct Jvm {
  int version;
  std::string collector;
  uint32_t tier;  ///< The highest.
};

std::ostream& operator<<(std::ostream& out, const Jvm& jvm) {
  return out << "jdk" << jvm.version << '_' << jvm.collector << (jvm.tier == 4 ? "_C2" : "_C1");
}

/// What `asm` says of one kernel.
struct Kernel {
  Listing listing;
  std::set<std::string> roles;
  std::set<std::string> notes;
  std::string summary;

  /// The instructions that have `role`, as text.
  Words with(std::string_view role) const {
    Words found;
    for (const Listing::Instruction& instruction : listing.instructions) {
      if (views::role_name(instruction.role) == role) found.push_back(instruction.text);
    }
    return found;
  }
};

class AssemblyRoles : public DefaultJdkTest, public testing::WithParamInterface<Jvm> {
 protected:
  const Jdk& jdk() const override { return *std::ranges::find(jdks(), GetParam().version, &Jdk::version); }
  static bool is_c2() { return GetParam().tier == 4; }

  Kernel kernel(const std::string& name) const {
    std::optional<model::CompilationId> newest;
    for (const model::CompilationId id : index_->by_cost()) {
      const model::Compilation& compilation = index_->code()[id];
      if (index_->name(id) == "Kernels" + name && !compilation.osr_bci &&
          (*index_)[id].machine_code != nullptr &&
          (!newest || compilation.compile_id > index_->code()[*newest].compile_id)) {
        newest = id;
      }
    }
    if (!newest) throw std::runtime_error(name + " was not compiled");
    Kernel found{analysis::annotate(*index_, *newest, machine::Syntax::kIntel)};
    for (const Listing::Instruction& instruction : found.listing.instructions) {
      found.roles.insert(views::role_name(instruction.role));
      found.notes.insert(instruction.note);
    }
    for (const std::string& sentence : views::summary_sentences(*index_, found.listing))
      found.summary += sentence + ' ';
    return found;
  }

  void check_frames_and_calls() const {
    const Kernel strided = kernel(".strided");
    EXPECT_THAT(strided.roles,
                IsSupersetOf({"frame set-up", "frame tear-down", "safepoint poll", "call, direct", "spill",
                              "spill, reload", "stub to the interpreter"}));
    EXPECT_THAT(strided.with("frame set-up"), Contains(HasSubstr("rsp")));
    EXPECT_THAT(strided.summary,
                AllOf(HasSubstr("1 call (Kernels.callee)"), Not(HasSubstr("one pass does"))));
    const auto& [version, collector, tier] = GetParam();
    const bool has_entry_barrier =
        version >= 21 || (version == 17 && (collector == "Z" || collector == "Shenandoah"));
    EXPECT_EQ(strided.roles.contains("method entry barrier"), has_entry_barrier);
    EXPECT_EQ(strided.roles.contains("profiling counter"), !is_c2());

    EXPECT_THAT(kernel("$Square.sides").with("inline cache"), Contains(StartsWith("cmp")));
    EXPECT_THAT(kernel(".megamorphic").summary, HasSubstr("1 megamorphic call (Kernels$Shape.sides)"));
    EXPECT_THAT(kernel(".monomorphic").roles, AllOf(Contains(is_c2() ? "type check" : "call, inline cache"),
                                                    Not(Contains("call, megamorphic"))));
  }

  void check_checks() const {
    const Kernel indirect = kernel(".indirect");
    EXPECT_THAT(indirect.summary, testing::ContainsRegex(R"(range checks? \(Kernels.indirect:[0-9]+\))"));
    EXPECT_THAT(indirect.roles, Contains("null check, implicit"));
    EXPECT_THAT(kernel(".casts").with("type check"),
                AllOf(Contains(StartsWith("cmp")), Contains(StartsWith("j"))));
    if (!is_c2()) return;
    EXPECT_THAT(indirect.roles, Contains("uncommon trap: range_check"));
    EXPECT_THAT(kernel(".nullChecks").roles, IsSupersetOf({"null check", "uncommon trap: null_check"}));
    EXPECT_THAT(kernel(".divides").roles, Contains(testing::AnyOf("zero check", "check before a loop")));
  }

  void check_memory_and_locks() const {
    const Kernel allocates = kernel(".allocates");
    EXPECT_THAT(allocates.roles, AllOf(IsSupersetOf({"allocation fast path", "allocation slow path"}),
                                       Not(Contains("lock")), Not(Contains(StartsWith("vector")))));
    EXPECT_THAT(allocates.notes, Contains("class long[]"));
    EXPECT_THAT(allocates.summary, AllOf(HasSubstr("It is not vectorised"), HasSubstr("It allocates")));
    for (const Listing::Loop& loop : kernel(".grows").listing.loops) EXPECT_EQ(loop.vector_bits, 0);

    const Kernel links = kernel(".links");
    EXPECT_THAT(links.with("GC barrier"), Contains(testing::ContainsRegex("^(shr|test)")));
    EXPECT_THAT(links.summary, HasSubstr("It does not allocate, lock or call."));

    const Kernel locks = kernel(".locks");
    for (const char* role : {"lock", "unlock"})
      EXPECT_THAT(locks.with(role), Contains(HasSubstr("cmpxchg"))) << role;
    EXPECT_THAT(locks.with(""), Not(Contains(HasSubstr("cmpxchg"))));
    EXPECT_THAT(locks.with(""), Contains(StartsWith("movsxd"))) << "The work under the lock has no role";
    EXPECT_THAT(locks.summary, AllOf(HasSubstr("takes a lock"), HasSubstr("locking (")));
  }

  void check_arithmetic() const {
    const Kernel floating = kernel(".floating");
    EXPECT_THAT(floating.roles, Not(Contains(StartsWith("vector"))));
    EXPECT_THAT(floating.notes, IsSupersetOf({"1.25", "0.5"}));
    EXPECT_THAT(kernel(".divides").with("division"), Contains(StartsWith("idiv")));

    const Kernel scalar = kernel(".scalar");
    for (const char* role :
         {"lock", "unlock", "allocation fast path", "GC barrier", "type check", "division"})
      EXPECT_THAT(scalar.roles, Not(Contains(role)));
    if (!is_c2()) return;
    EXPECT_THAT(scalar.summary,
                AllOf(HasSubstr("It is not vectorised, but unrolled"), HasSubstr("No checks remain")));
    EXPECT_THAT(kernel(".divides").summary, HasSubstr("The time goes to division"));
    EXPECT_THAT(kernel(".switches").listing.data,
                Contains(testing::Field(&Listing::Data::kind, Listing::Data::Kind::kJumpTable)));

    const Kernel vectorised = kernel(".vectorised");
    const auto widest = std::ranges::max(vectorised.listing.loops, {}, [](const Listing::Loop& loop) {
      return std::pair(loop.vector_bits, loop.unrolled);
    });
    EXPECT_THAT(vectorised.with(fmt::format("vector instruction, {} bits", widest.vector_bits)),
                Contains(HasSubstr("paddd")));
    EXPECT_GE(widest.unrolled, widest.vector_bits / 32);
    EXPECT_THAT(vectorised.summary, HasSubstr("It is vectorised"));
  }

  void check_attribution() const {
    const Listing early = kernel(".divides").listing;
    EXPECT_THAT(views::attribution_warning(*index_, early), HasSubstr("--recompile Kernels.divides"));
    EXPECT_GT(early.guessed.samples, early.cost.samples / 2);

    const Listing late = kernel(".late").listing;
    EXPECT_EQ(views::attribution_warning(*index_, late), "");
    std::set<std::string> chains;
    for (const Listing::Instruction& instruction : late.instructions) {
      std::string chain;
      for (const Listing::Frame& frame : late.origins[instruction.origin].frames)
        chain += index_->name(frame.method) + ';';
      if (instruction.is_exact) chains.insert(chain);
    }
    EXPECT_THAT(chains, testing::ElementsAre("Kernels$Node.mix;Kernels.late;", "Kernels.late;"));

    const Listing boxes = kernel(".lateBoxes").listing;
    EXPECT_EQ(boxes.has_stale_positions, is_c2() && GetParam().version >= 17);
    for (const Listing::Instruction& instruction : boxes.instructions) {
      if (!instruction.loop || !instruction.is_exact) continue;
      EXPECT_THAT(boxes.origins[instruction.origin].bytecode, Not(HasSubstr("valueOf"))) << instruction.text;
    }
  }

  std::optional<analysis::CodeIndex> index_;
};

TEST_P(AssemblyRoles, KernelsShowTheExpectedAnswers) {
  const auto& [version, collector, tier] = GetParam();
  Words flags = {"-XX:+Use" + collector + "GC", fmt::format("-XX:TieredStopAtLevel={}", tier)};
  if (collector == "Z" && version == 21) flags.emplace_back("-XX:+ZGenerational");
  if (run(jdk().command(flags + Words{"-version"})).status != 0)
    GTEST_SKIP() << "This JDK lacks the collector";
  const auto recording = record(kernels(jdk(), flags, 120), kernel_options());
  index_.emplace(recording->profile);

  check_frames_and_calls();
  check_checks();
  check_memory_and_locks();
  check_arithmetic();
  check_attribution();
}

std::vector<Jvm> jvms() {
  if (std::getenv("VMSCOPE_ALL_COLLECTORS") == nullptr) {
    return {{8, "G1", 4},        {8, "Parallel", 4}, {11, "G1", 4}, {17, "G1", 4},
            {17, "Parallel", 4}, {17, "Z", 4},       {21, "Z", 4},  {25, "G1", 4},
            {25, "Z", 4},        {8, "Parallel", 3}, {17, "G1", 3}, {25, "Z", 3}};
  }
  std::vector<Jvm> all;
  for (const int version : {8, 11, 17, 21, 25}) {
    for (const char* collector : {"G1", "Parallel", "Serial", "Z", "Shenandoah"}) {
      for (const uint32_t tier : {3, 4}) all.push_back({version, collector, tier});
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, AssemblyRoles, testing::ValuesIn(jvms()), testing::PrintToStringParamName());

}  // namespace
}  // namespace vmscope::test
