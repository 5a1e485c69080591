#pragma once

#include <sys/types.h>

#include "model/profile.h"

namespace vmscope::record {

struct DumpSettings {
  /// Has the JVM take its own dump, for which it stops all threads.
  bool at_safepoint = false;
  bool native_frames = false;
  /// Has the JVM list its unmounted virtual threads even if that may exhaust its heap.
  bool always_asks_for_virtual_threads = false;
  uint32_t count = 1;
  Nanos period = std::chrono::seconds(1);
};

/// A profile with dumps of a running JVM: `count` of them, unless a signal asks us to stop or the JVM ends.
/// Where its threads cannot be read from outside, the JVM is asked, and a note says so. Throws Error.
model::Profile dump_process(pid_t pid, const DumpSettings& settings);

}  // namespace vmscope::record
