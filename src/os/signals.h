#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <initializer_list>
#include <optional>
#include <span>

#include "os/clock.h"
#include "os/file.h"

namespace vmscope::os {

/// While it lives, these signals do not act on this process, but can be waited for and taken.
/// SIGHUP is left out if it is being ignored, as under `nohup`.
class Signals {
 public:
  Signals(std::initializer_list<int> numbers);
  Signals(const Signals&) = delete;
  ~Signals();

  /// Until a signal is pending, one of `fds` is readable or closed, or os::now() reaches `deadline`.
  /// Returns whether a signal is pending.
  bool wait(std::span<const int> fds, Nanos deadline) const;
  std::optional<signalfd_siginfo> take() const;

  const sigset_t& original_mask() const { return original_mask_; }

 private:
  sigset_t original_mask_{};
  Fd queue_;
};

}  // namespace vmscope::os
