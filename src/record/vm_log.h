#pragma once

#include <functional>

#include "hotspot/vm.h"
#include "os/temporary_entry.h"
#include "record/agent_link.h"

namespace vmscope::record {

/// Has a running JVM of version 11 or later write a log to a file of bounded size, and follows that file.
/// The agent switches the log off when the recording ends, however that comes about.
class VmLog {
 public:
  /// `selection` has arguments of `VM.log`. Throws Error if the JVM does not start the log.
  VmLog(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink& agent, std::string_view selection);

  /// Calls `visit` for each whole line that is new.
  void read(const std::function<void(std::string_view)>& visit);

 private:
  os::Process process_;
  os::TemporaryEntry entry_;
  os::Fd file_;
  std::string unfinished_;
};

}  // namespace vmscope::record
