#include <gtest/gtest.h>

#include <algorithm>

#include "formats/perf_map/writer.h"
#include "os/error.h"

namespace vmscope::formats {
namespace {

using namespace std::chrono_literals;

class PerfMap : public testing::Test {
 protected:
  PerfMap() { profile_.code.setup.emplace(); }

  void method(const std::string& name, uint64_t start, uint32_t size, std::optional<Nanos> created = {},
              const std::string& descriptor = "()V") {
    model::CodeMap& code = profile_.code;
    const auto id = static_cast<model::JavaMethodId>(code.methods.size());
    code.methods.push_back(
        {.function = profile_.frames.intern(model::Function{name}), .descriptor = descriptor});
    code.compilations.push_back(
        {.start = start, .size = size, .created = created, .scopes = {{.method = id}}});
  }

  void free_last_method() {
    profile_.code.endings.push_back({static_cast<model::CompilationId>(profile_.code.compilations.size() - 1),
                                     model::CodeEnding::Kind::kFreed, 1s});
  }

  void stub(const std::string& name, uint64_t start, uint32_t size, std::optional<Nanos> created = {}) {
    profile_.code.stubs.push_back({.name = name, .start = start, .size = size, .created = created});
  }

  std::string text() const {
    return perf_map(profile_, [](std::string_view name) {
      std::string shown(name);
      std::ranges::replace(shown, '\n', '?');
      return shown;
    });
  }

  model::Profile profile_;
};

TEST_F(PerfMap, ListsCodeByAddressWithOneLineEach) {
  method("a.B.run", 0x7f0000000200, 0x40, 1s, "(I[Ljava/lang/String;)V");
  stub("two\nlines", 0x7f0000000100, 0x10);
  stub("", 0x7f0000000110, 0x10);
  stub("empty", 0x7f0000000210, 0, 2s);
  stub("wraps around", ~uint64_t{0}, 0x10);
  EXPECT_EQ(text(),
            "7f0000000100 10 two?lines\n7f0000000110 10 [unnamed]\n7f0000000200 40 a.B.run(int, String[])\n");
}

TEST_F(PerfMap, GivesEachAddressToItsLatestOccupant) {
  method("latest", 0x120, 0x20, 3s);
  method("first", 0x100, 0x100);
  free_last_method();
  stub("adapter", 0x130, 0x20, 2s);
  method("small", 0x300, 0x10, 1s);
  stub("over small", 0x2f0, 0x30, 2s);
  EXPECT_EQ(text(), "100 20 first()\n120 20 latest()\n140 10 adapter\n150 b0 first()\n2f0 30 over small\n");
}

TEST_F(PerfMap, PrefersLiveCodeWhereTimesAreEqual) {
  method("live", 0x100, 0x10, 1s);
  method("freed", 0x100, 0x10, 1s);
  free_last_method();
  EXPECT_EQ(text(), "100 10 live()\n");
}

TEST_F(PerfMap, LetsABlobNameOnlyTheGapsBetweenItsStubs) {
  stub("before", 0x100, 0x10);
  stub("blob", 0x100, 0x100, 1s);
  stub("after", 0x180, 0x10, 2s);
  EXPECT_EQ(text(), "100 10 before\n110 70 blob\n180 10 after\n190 70 blob\n");
}

TEST_F(PerfMap, NeedsTheJitEvent) {
  EXPECT_EQ(text(), "");
  profile_.code.setup.reset();
  EXPECT_THROW(text(), Error);
}

}  // namespace
}  // namespace vmscope::formats
