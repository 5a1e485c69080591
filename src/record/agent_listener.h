#pragma once

#include <functional>

#include "os/temporary_entry.h"
#include "record/agent_link.h"
#include "record/recorder.h"

namespace vmscope::record {

/// The socket that agents connect to.
class AgentListener {
 public:
  /// Listens in the /tmp that `viewer` sees. Throws Error if it cannot.
  explicit AgentListener(const os::Process& viewer);

  /// The option string that has an agent connect here.
  std::string agent_options(const Settings& settings) const;
  int wake_fd() const { return socket_.get(); }

  /// The next agent that has connected from a process that `is_expected`; null if there is none now.
  std::unique_ptr<AgentLink> accept(const std::function<bool(pid_t pid, uid_t user)>& is_expected) const;

 private:
  os::TemporaryEntry entry_;
  os::Fd socket_;
};

/// Whether the interval is shorter than CPU timers can deliver.
bool needs_perf_events(const Settings& settings);

}  // namespace vmscope::record
