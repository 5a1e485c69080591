#pragma once

#include "analysis/jit_report.h"

namespace vmscope::views {

/// The keys are listed in docs/jit.md. They are a contract: add to them, but do not rename them.
std::string jit_json(const analysis::JitReport& report);

}  // namespace vmscope::views
