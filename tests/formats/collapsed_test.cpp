#include <gtest/gtest.h>

#include <sstream>

#include "formats/collapsed/writer.h"
#include "os/error.h"
#include "support/random_samples.h"

namespace vmscope::formats {
namespace {

using namespace std::chrono_literals;
using model::FrameKind;
using test::sketch;

std::string collapsed(const model::Profile& profile, CollapsedOptions options = {}) {
  options.printable = [](std::string_view name) { return std::string(name); };
  std::string text;
  write_collapsed(profile, model::cpu_stacks(profile), options,
                  [&](std::string_view chunk) { text += chunk; });
  return text;
}

model::Profile two_threads() {
  return sketch({{"worker", {"run", {"parse", FrameKind::kInterpreted, 7}}},
                 {"main", {"run", {"parse", FrameKind::kInlined, 7}}},
                 {"main", {"run", {"parse", FrameKind::kInlined, 9}}},
                 {"main", {"run", "encode"}, 20ms},
                 {"main", {"run"}}});
}

TEST(Collapsed, MergesAndSortsLinesThatReadTheSame) {
  EXPECT_EQ(collapsed(two_threads()), "run 1\nrun;encode 2\nrun;parse 3\n");
}

TEST(Collapsed, AddsKnownLineNumbers) {
  EXPECT_EQ(collapsed(two_threads(), {.lines = true}), "run 1\nrun;encode 2\nrun;parse:7 2\nrun;parse:9 1\n");
}

TEST(Collapsed, PutsTheThreadFirst) {
  EXPECT_EQ(collapsed(two_threads(), {.threads = true}),
            "[main];run 1\n[main];run;encode 2\n[main];run;parse 2\n[worker];run;parse 1\n");
}

TEST(Collapsed, KeepsEveryFrameOneField) {
  EXPECT_EQ(collapsed(sketch({{"a;b", {"x;y", ""}}, {"a;b", {}}}), {.threads = true}),
            "[a_b];[incomplete] 1\n[a_b];x_y;[unnamed] 1\n");
}

TEST(Collapsed, HandlesNoSamplesAndRefusesNoInterval) {
  EXPECT_EQ(collapsed(sketch({})), "");
  model::Profile profile = two_threads();
  profile.origin.cpu_interval = 0ns;
  EXPECT_THROW(collapsed(profile), Error);
}

TEST(Collapsed, WritesAVeryDeepStack) {
  const std::string text = collapsed(sketch({{"main", std::vector<test::SketchFrame>(200'000, "f")}}));
  EXPECT_EQ(std::ranges::count(text, 'f'), 200'000);
}

TEST(Collapsed, KeepsEverySubtreeWithinOneInterval) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<test::SketchSample> samples = test::random_samples();
    std::map<std::string, Nanos> errors;  // By prefix; each frame is followed by its separator.
    for (const test::SketchSample& sample : samples) {
      std::string prefix = "[" + sample.thread + "];";
      errors[""] += sample.weight;
      errors[prefix] += sample.weight;
      for (const test::SketchFrame& frame : sample.root_first)
        errors[prefix += frame.name + ";"] += sample.weight;
    }

    std::istringstream lines(collapsed(sketch(samples), {.threads = true}));
    std::string stack;
    for (int value = 0; lines >> stack >> value;) {
      stack += ';';
      RC_ASSERT(value > 0 && errors.contains(stack));
      for (auto& [prefix, error] : errors) error -= stack.starts_with(prefix) ? value * 10ms : 0ms;
    }
    for (const auto& [prefix, error] : errors) RC_ASSERT(std::chrono::abs(error) < 10ms);
    RC_ASSERT(std::chrono::abs(errors[""]) <= 5ms);
  }));
}

}  // namespace
}  // namespace vmscope::formats
