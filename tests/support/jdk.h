#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/child.h"

namespace vmscope::test {

struct Jdk {
  int version = 0;   ///< The feature version: 8, 11, 17...
  std::string java;  ///< The launcher's path; empty if this JDK is not installed.

  std::string name() const { return "jdk" + std::to_string(version); }
  /// The path of `jcmd`, `jstack` or another of its programs.
  std::string tool(const std::string& tool_name) const {
    return java.substr(0, java.rfind('/') + 1) + tool_name;
  }
  /// Why this JDK cannot run the test programs, if it cannot.
  std::optional<std::string> absence() const;
  /// `java -cp CLASSPATH` and then `arguments`: options, a class from tests/programs, its arguments.
  Command command(const std::vector<std::string>& arguments) const;
};

/// The JDK that a launcher belongs to. Its `java` is empty if that does not run.
Jdk identify_jdk(const std::string& java);

/// The JDK on PATH.
const Jdk& default_jdk();

/// One JDK for each feature version, in order: the one on PATH, and each `jdkN` under $VMSCOPE_RUNTIMES or
/// `.runtimes`. A supported version that is not installed is listed too, so that its tests show as skipped.
const std::vector<Jdk>& jdks();

/// The compiled tests/programs.
std::string classpath();

/// The library built from echo_agent.c.
std::string echo_agent_path();

}  // namespace vmscope::test
