#pragma once

#include "views/threads/wording.h"

namespace vmscope::views {

/// The keys are listed in docs/threads.md. They are a contract: add to them, but do not rename them.
void write_threads_json(const analysis::DumpReport& report, const TextSink& sink);

}  // namespace vmscope::views
