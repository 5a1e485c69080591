#pragma once

#include <string>

#include "analysis/report.h"

namespace vmscope::views {

/// JSON with the thread lanes and the dumps' blocking trees, as web/src/threads/data.ts describes it. Every
/// string is printable.
std::string page_threads(const analysis::Report& report);

}  // namespace vmscope::views
