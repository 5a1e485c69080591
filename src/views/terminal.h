#pragma once

#include <optional>
#include <string>

#include "analysis/report.h"

namespace vmscope::views {

struct Terminal {
  /// Nothing for a pipe or a file, where names are never shortened.
  std::optional<size_t> width;
  bool colour = false;

  /// What suits the descriptor, given NO_COLOR and TERM.
  static Terminal of(int descriptor);
};

/// The summary, the findings, the hot methods and the threads, in about two screens.
std::string terminal_report(const analysis::Report& report, const Terminal& terminal);

}  // namespace vmscope::views
