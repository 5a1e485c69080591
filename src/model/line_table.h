#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace vmscope::model {

/// A Java method's map from bytecode indexes to source lines, as in its class file.
struct LineTable {
  struct Start {
    uint32_t bci;
    uint32_t line;

    bool operator==(const Start&) const = default;
  };

  /// As in a Java stack trace; 0 if unknown. A negative bci stands for the method's entry.
  uint32_t line_at(int32_t bci) const {
    // The table is in no order. Among equal starts, HotSpot takes the first for that very bci, else the last.
    const auto wanted = static_cast<uint32_t>(std::max(bci, 0));
    Start best{0, 0};
    for (const Start& start : starts) {
      if (start.bci == wanted) return start.line;
      if (start.bci < wanted && start.bci >= best.bci) best = start;
    }
    return best.line;
  }

  bool has_line(uint32_t line) const { return std::ranges::count(starts, line, &Start::line) != 0; }

  bool operator==(const LineTable&) const = default;

  std::vector<Start> starts;
};

}  // namespace vmscope::model
