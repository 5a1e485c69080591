#pragma once

#include <string>

#include "analysis/report.h"
#include "views/lines.h"

namespace vmscope::views {

/// The summary, the findings, the hot methods and the threads, in about two screens.
std::string terminal_report(const analysis::Report& report, const Terminal& terminal);

}  // namespace vmscope::views
