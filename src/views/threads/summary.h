#pragma once

#include <string>

#include "analysis/dump_report.h"
#include "views/lines.h"

namespace vmscope::views {

/// `No deadlock found; 40 threads waiting for a lock; main blocks 40.`
std::string dump_verdict(const analysis::AnalysedDump& analysed);

/// The verdict, deadlocks, blocking trees, pinned threads, the series, and then threads by stack. Lists and
/// stacks are cut short unless `all` is set or threads are selected.
std::string threads_summary(const analysis::DumpReport& report, const Terminal& terminal, bool all);

}  // namespace vmscope::views
