#pragma once

#include <string>

#include "analysis/report.h"

namespace vmscope::views {

/// One HTML file that needs no other and no network: the program in web/, and the report as its data.
std::string html_page(const analysis::Report& report);

}  // namespace vmscope::views
