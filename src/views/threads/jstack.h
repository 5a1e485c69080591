#pragma once

#include "views/threads/wording.h"

namespace vmscope::views {

/// The shown threads of every dump as `jstack -l` prints them, but with an entry of its own for each virtual
/// thread. `tid` is a serial number, since the model has no address for a thread.
void write_jstack(const analysis::DumpReport& report, const TextSink& sink);

}  // namespace vmscope::views
