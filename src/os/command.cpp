#include "os/command.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include "os/error.h"

namespace vmscope::os {

Command::Command(const std::vector<std::string>& words, const std::string& variable, const Signals& signals) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const std::string_view name = std::string_view(variable).substr(0, variable.find('=') + 1);
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (name.empty() || !std::string_view(*entry).starts_with(name)) environment.push_back(*entry);
  }
  if (!name.empty()) environment.push_back(const_cast<char*>(variable.c_str()));
  environment.push_back(nullptr);

  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the exit status would be lost.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signals.original_mask());
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0], nullptr, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw Error(
        fmt::format("cannot run {}: {}", words[0], errno_text(error)),
        error == ENOEXEC ? "A script needs a `#!` line." : "Check that the command runs without vmscope.");
  }
  process_ = Process(pid);
}

std::optional<int> Command::status() {
  if (int status = 0; !status_ && waitpid(process_.pid(), &status, WNOHANG) > 0) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

void Command::forward(const signalfd_siginfo& signal) const {
  // A terminal signals the whole group, except that only the session's leader hears that it has hung up.
  const bool only_to_us =
      signal.ssi_code != SI_KERNEL || (signal.ssi_signo == SIGHUP && getsid(0) == getpid());
  if (!status_ && only_to_us) kill(process_.pid(), static_cast<int>(signal.ssi_signo));
}

}  // namespace vmscope::os
