#pragma once

#include <optional>
#include <string_view>

#include "model/profile.h"

namespace vmscope::analysis {

bool is_in_jdk(std::string_view function);

/// The part of a stack that tells its author where a thread is.
struct StackPlace {
  /// The newest Java frame that is not the JDK's. Without one, the newest that is not merely a way to wait,
  /// as `LockSupport.park` is. Nothing for a stack without Java frames.
  std::optional<model::FrameId> frame;
  /// The Java method that `frame` was calling.
  std::optional<model::FunctionId> callee;
};

/// Passes over the newest `depth` frames.
StackPlace stack_place(const model::Profile& profile, model::StackId stack, uint32_t depth = 0);

}  // namespace vmscope::analysis
