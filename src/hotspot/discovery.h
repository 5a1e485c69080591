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
Jvm find_jvm_even_if_stopped(pid_t pid);

/// The JVM in this process, if it has a supported one right now. Never waits or throws.
std::optional<Jvm> probe_jvm(const os::Process& process);

/// The status of a process that has neither ended nor been stopped. Throws Error, with cause and remedy,
/// else.
os::Status require_running(const os::Process& process);

/// A JVM of any kind, as far as we may look at it.
struct JvmListing {
  os::Process process;
  std::string program;
  std::string runtime;   ///< `OpenJDK 64-Bit Server VM`; empty if unknown.
  std::string version;   ///< `21.0.10`; empty if unknown.
  std::string obstacle;  ///< In a few words, why it cannot be profiled; empty if it can.
};

/// Every JVM that /proc shows, by pid.
std::vector<JvmListing> list_jvms();

}  // namespace vmscope::hotspot
