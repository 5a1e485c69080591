#pragma once

#include <string>

namespace vmscope::hotspot {

/// The name under which HotSpot looks for its disassembler.
constexpr const char* kDisassemblerPlugin = "hsdis-amd64.so";

struct InstalledPlugin {
  std::string path;
  bool was_there = false;  ///< The JDK had this very plugin already.
};

/// Copies the file `plugin` to where a JDK will load it. `jdk` is the JDK's home or its `java`. A JVM that is
/// running is not disturbed. Throws Error if that cannot be done, or if the JDK has another plugin and
/// `replace` is not set.
InstalledPlugin install_disassembler(const std::string& plugin, const std::string& jdk, bool replace);

}  // namespace vmscope::hotspot
