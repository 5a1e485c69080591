#pragma once

#include <rapidcheck.h>

#include "support/sketch.h"

namespace vmscope::test {

/// For use inside a RapidCheck property. The names are few, so that stacks recurse, share prefixes and
/// collide.
inline std::vector<SketchSample> random_samples() {
  const auto below = [](int limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); };
  std::vector<SketchSample> samples(below(30));
  for (SketchSample& sample : samples) {
    sample.thread = std::string(1, static_cast<char>('x' + below(3)));
    sample.weight = std::chrono::milliseconds(1 + below(25));
    for (int depth = 1 + below(6); depth > 0; --depth) {
      const std::string name(1, static_cast<char>('a' + below(3)));
      const auto kind = static_cast<model::FrameKind>(below(2));
      sample.root_first.emplace_back(name, kind, below(2));
    }
  }
  return samples;
}

}  // namespace vmscope::test
