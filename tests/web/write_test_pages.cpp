// Writes NAME.html and NAME.json into the current folder, for each profile that web/test opens.

#include <fstream>
#include <random>

#include "compiled_cart.h"
#include "support/contended_shop.h"
#include "views/json.h"
#include "views/page.h"

namespace vmscope {
namespace {

using namespace std::chrono_literals;
using model::FrameKind;

/// 10 s in all.
model::Profile shop() {
  const char* hostile = test::kHostileText;
  model::Profile profile = test::sketch({
      {"worker-1", {"run", "serve", {"parse", FrameKind::kInlined}}, 10ms, 300},
      {"worker-2", {"run", "serve", {"parse", FrameKind::kInterpreted}}, 4ms, 250},
      {"worker-2", {"run", "serve", "render", "render"}, 10ms, 200},
      {"worker-2", {"run", "serve"}, 10ms, 100},
      {"main", {"run", "load", "parse"}, 10ms, 200},
      {hostile, {hostile}, 10ms, 100},
  });
  profile.origin.program = hostile;
  profile.notes = {"The file is cut off."};
  return profile;
}

model::Profile threads() {
  model::Profile profile = test::contended_shop(2000);
  test::add_deadlock(profile, "teller", test::kHostileText);
  return profile;
}

model::Profile deep() {
  std::vector<test::SketchFrame> frames(3000, "descend");
  frames.emplace_back("bottom");
  return test::sketch({{"main", frames}});
}

/// A million samples from 10,000 threads, each branching off an earlier stack: millions of nodes.
model::Profile large() {
  constexpr uint32_t kMethods = 1000;
  constexpr uint32_t kThreads = 10'000;
  model::Profile profile = test::sketch({});
  for (uint32_t i = 0; i < kMethods; ++i) {
    const auto function =
        profile.frames.intern(model::Function{.name = "app.Type" + std::to_string(i) + ".call"});
    profile.frames.intern(model::Frame{.function = function, .kind = static_cast<FrameKind>(i % 4)});
  }
  for (uint32_t i = 0; i < kThreads; ++i) profile.threads.add({.name = "worker-" + std::to_string(i)});

  std::mt19937 random(1);
  for (int i = 0; i < 1'000'000; ++i) {
    auto stack = static_cast<model::StackId>(random() % profile.stacks.size());
    for (auto calls = 1 + random() % 8; calls > 0; --calls) {
      const uint64_t callee = uint64_t{model::index(profile.stacks.leaf(stack))} * 7 + random() % 4;
      stack = profile.stacks.intern(stack, static_cast<model::FrameId>(callee % kMethods));
    }
    const auto thread = static_cast<model::ThreadId>(random() % kThreads);
    profile.cpu_samples.push_back({.weight = 100us, .thread = thread, .stack = stack});
  }
  return profile;
}

std::string source_line(const analysis::Listing::Frame& frame) {
  return frame.line == 40 ? test::kHostileText : "\t\tstep" + std::to_string(frame.line) + "();";
}

bool write(const std::string& name, const model::Profile& profile, const views::PageOptions& options = {}) {
  const analysis::Report report(profile);
  return (std::ofstream(name + ".html") << views::html_page(report, options) << std::flush) &&
         (std::ofstream(name + ".json") << views::json_report(report) << std::flush);
}

}  // namespace
}  // namespace vmscope

int main() {
  using namespace vmscope;
  const bool written = write("shop", shop()) && write("deep", deep()) && write("large", large()) &&
                       write("threads", threads()) && write("empty", test::sketch({})) &&
                       write("cart", test::compiled_cart(), {.source = source_line}) &&
                       write("cart_lean", test::compiled_cart(), {.code_budget = 1});
  return written ? 0 : 1;
}
