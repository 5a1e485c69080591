#pragma once

#include <sys/types.h>

#include "record/recorder.h"

namespace vmscope::cli {

constexpr const char* kRecompileHelp =
    "With a pid: have METHOD compiled again, for precise positions and the JIT's own reasons. "
    "Before JDK 25 the JVM discards all its compiled code, and has to warm up again";

constexpr const char* kForceHelp =
    "With --recompile: even if a hot loop that is running would stay interpreted";

/// Records a running JVM with no file, telling of progress on stderr.
model::Profile record_briefly(pid_t pid, const record::Settings& settings);

}  // namespace vmscope::cli
