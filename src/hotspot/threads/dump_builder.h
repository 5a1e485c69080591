#pragma once

#include "hotspot/threads/thread_reader.h"

namespace vmscope::hotspot {

/// Joins threads that were read at different moments into a dump: each wanted lock gets its holder, and a
/// mounted virtual thread is parted from its carrier.
model::ThreadDump build_dump(std::vector<std::optional<ThreadReading>> readings, model::Profile& profile);

}  // namespace vmscope::hotspot
