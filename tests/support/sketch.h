#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/profile.h"

namespace vmscope::test {

struct SketchFrame {
  SketchFrame(const char* frame_name) : name(frame_name) {}  // NOLINT(google-explicit-constructor)
  SketchFrame(std::string frame_name, model::FrameKind frame_kind, uint32_t frame_line = 0)
      : name(std::move(frame_name)), kind(frame_kind), line(frame_line) {}

  std::string name;
  model::FrameKind kind = model::FrameKind::kOptimized;
  uint32_t line = 0;
};

struct SketchSample {
  std::string thread;
  std::vector<SketchFrame> root_first;
  Nanos weight = std::chrono::milliseconds(10);
  size_t repeats = 1;
};

inline SketchFrame marker_frame(std::string_view name) {
  return {std::string(name), model::FrameKind::kMarker};
}

inline model::StackId sketch_stack(model::Profile& profile, const std::vector<SketchFrame>& root_first) {
  model::StackId stack = model::Stacks::kEmpty;
  for (const SketchFrame& frame : root_first) {
    const model::FunctionId function = profile.frames.intern(model::Function{.name = frame.name});
    stack =
        profile.stacks.intern(stack, profile.frames.intern(model::Frame{function, frame.line, frame.kind}));
  }
  return stack;
}

/// A profile of 1 s with an interval of 10 ms, one thread for each name, and samples that cover all its CPU
/// time.
inline model::Profile sketch(const std::vector<SketchSample>& samples) {
  model::Profile profile;
  profile.origin = {.pid = 4711,
                    .host = "web-3",
                    .program = "com.example.Shop",
                    .runtime = "Test VM 21",
                    .engine = "timer",
                    .cpu_interval = std::chrono::milliseconds(10)};
  profile.totals.duration = std::chrono::seconds(1);
  std::map<std::string, model::ThreadId> threads;
  for (const SketchSample& sample : samples) {
    if (!threads.contains(sample.thread))
      threads[sample.thread] = profile.threads.add({.name = sample.thread});
    const model::StackId stack = sketch_stack(profile, sample.root_first);
    profile.cpu_samples.insert(profile.cpu_samples.end(), sample.repeats,
                               {.weight = sample.weight, .thread = threads[sample.thread], .stack = stack});
    profile.totals.process_cpu += sample.weight * sample.repeats;
  }
  return profile;
}

}  // namespace vmscope::test
