#pragma once

#include "analysis/jit_report.h"
#include "views/lines.h"

namespace vmscope::views {

/// Each list shows its first rows and counts the rest, unless `all` is set.
std::string jit_terminal(const analysis::JitReport& report, const Terminal& terminal, bool all);

}  // namespace vmscope::views
