#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/weighted_stacks.h"

namespace vmscope::formats {

struct CollapsedOptions {
  bool threads = false;  ///< Start each stack with `[thread name]`.
  bool lines = false;    ///< Append `:LINE` to frames whose line is known.
  /// Turns a name into text without line breaks or other control characters. A `;` is dealt with here.
  std::function<std::string(std::string_view)> printable;
};

/// Hands `write` the samples as collapsed stacks, in chunks: one line per distinct stack, root first,
/// sorted frame by frame. A value is a whole number of their unit. What rounding leaves over is
/// carried to the next line, so the sum of the lines with any common prefix is off by less than one. Lines of
/// 0 are left out. Throws Error if there are samples but no unit.
void write_collapsed(const model::Profile& profile, const model::WeightedStacks& samples,
                     const CollapsedOptions& options, const std::function<void(std::string_view)>& write);

}  // namespace vmscope::formats
