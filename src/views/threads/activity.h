#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/report.h"
#include "views/lines.h"

// The parts of `vmscope report` that show the `wall` and `lock` events.
namespace vmscope::views {

/// Each adds nothing if there is nothing to tell.
void add_wall_time(const analysis::Report& report, Lines& lines);
void add_lock_time(const analysis::Report& report, Lines& lines);

nlohmann::ordered_json wall_json(const analysis::Report& report);
nlohmann::ordered_json locks_json(const analysis::Report& report);

}  // namespace vmscope::views
