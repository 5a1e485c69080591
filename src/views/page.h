#pragma once

#include <string>

#include "analysis/report.h"
#include "views/assembly/source_lines.h"

namespace vmscope::views {

struct PageOptions {
  SourceLines source;  ///< May be empty.
  /// Machine code is added, the hottest first, until it and its source take this many bytes of the page.
  size_t code_budget = 2'000'000;
};

/// One HTML file that needs no other and no network: the program in web/, and the report as its data.
std::string html_page(const analysis::Report& report, const PageOptions& options = {});

}  // namespace vmscope::views
