#pragma once

#include <string>
#include <vector>

#include "os/process.h"
#include "os/signals.h"

namespace vmscope::os {

/// A command that runs with our streams and process group, and outlives us if we are killed.
class Command {
 public:
  /// The program is looked up on PATH. `variable`, if not empty, is a `NAME=value` that replaces ours.
  /// Throws Error if it cannot be started.
  Command(const std::vector<std::string>& words, const std::string& variable, const Signals& signals);

  const Process& process() const { return process_; }
  /// Once it has ended: its exit status, or 128 plus the signal that ended it.
  std::optional<int> status();
  /// Passes on a signal that we got, unless the terminal has sent it to the command as well.
  void forward(const signalfd_siginfo& signal) const;

 private:
  Process process_{0};
  std::optional<int> status_;
};

}  // namespace vmscope::os
