#pragma once

#include <sys/types.h>

#include "model/profile.h"

namespace vmscope::cli {

/// Records a running JVM with the default settings and no file, telling of progress on stderr.
model::Profile record_briefly(pid_t pid, Nanos duration);

}  // namespace vmscope::cli
