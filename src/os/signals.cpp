#include "os/signals.h"

#include <poll.h>

#include <algorithm>
#include <vector>

namespace vmscope::os {

Signals::Signals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler == SIG_IGN) sigdelset(&set, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &set, &original_mask_);
  queue_ = Fd(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

Signals::~Signals() {
  while (take()) {
  }
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

bool Signals::wait(std::span<const int> fds, Nanos deadline) const {
  std::vector<pollfd> watched = {{.fd = queue_.get(), .events = POLLIN}};
  for (const int fd : fds) watched.push_back({.fd = fd, .events = POLLIN});
  const Nanos left = std::max(deadline - now(), Nanos(0));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  const timespec timeout{seconds.count(), (left - seconds).count()};
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
  return watched[0].revents != 0;
}

std::optional<signalfd_siginfo> Signals::take() const {
  signalfd_siginfo info{};
  return read(queue_.get(), &info, sizeof info) == sizeof info ? std::optional(info) : std::nullopt;
}

}  // namespace vmscope::os
