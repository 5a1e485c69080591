#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/process.h"

namespace vmscope::hotspot {

/// A running HotSpot JVM that vmscope supports.
struct Jvm {
  os::Process process;
  os::Mapping libjvm;   ///< The library's first mapping.
  std::string program;  ///< The main class, module or jar; never an argument of the program.
};

/// The JVM with this pid. Waits a moment for a `java` launcher that has not loaded its VM yet.
/// Throws Error, with cause and remedy, for anything else.
Jvm find_jvm(pid_t pid);

/// The JVM in this process, if it has a supported one right now. Never waits or throws.
std::optional<Jvm> probe_jvm(const os::Process& process);

}  // namespace vmscope::hotspot
