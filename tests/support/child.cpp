#include "support/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "os/error.h"

namespace vmscope::test {
namespace {

constexpr int kPipeCapacity = 1 << 20;
constexpr int kCannotStart = 127;

int checked(int result, const char* call) {
  if (result < 0) throw Error(fmt::format("{}: {}", call, errno_text()));
  return result;
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    reader = os::Fd(ends[0]);
    writer = os::Fd(ends[1]);
  }

  os::Fd reader;
  os::Fd writer;
};

void mask_signals(int how) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(how, &all, nullptr);
}

[[noreturn]] void become_guard(const os::Fd& lifeline, std::chrono::milliseconds deadline) {
  mask_signals(SIG_BLOCK);
  if (setpgid(0, 0) != 0) _exit(1);
  // A copy of any other descriptor would keep some pipe from ending.
  dup2(lifeline.get(), STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  pollfd ended{.fd = STDIN_FILENO, .events = POLLIN};
  poll(&ended, 1, static_cast<int>(deadline.count()));
  kill(0, SIGKILL);
  _exit(1);
}

bool become_user(uid_t user) {
  return setgroups(0, nullptr) == 0 && setgid(user) == 0 && setuid(user) == 0;
}

[[noreturn]] void become_command(Command command, ChildOptions options, pid_t group) {
  // A shell starts background jobs with some signals ignored, and that would be inherited.
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  mask_signals(SIG_UNBLOCK);
  for (std::string& setting : options.environment) putenv(setting.data());
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  if (setpgid(0, group) == 0 && (options.folder.empty() || chdir(options.folder.c_str()) == 0) &&
      (!options.user || become_user(*options.user))) {
    execvp(words[0], words.data());
  }
  std::perror(words[0]);
  _exit(kCannotStart);
}

}  // namespace

Child::Child(const Command& command, const ChildOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);  // Writing to a command that has ended must not end the tests.
  Pipe lifeline;
  guard_ = checked(fork(), "fork");
  if (guard_ == 0) become_guard(lifeline.reader, options.deadline);
  setpgid(guard_, guard_);  // Here too, so that the group exists whichever process runs first.
  lifeline_ = std::move(lifeline.writer);

  Pipe input;
  Pipe output;
  Pipe errors;
  Pipe started;
  pid_ = checked(fork(), "fork");
  if (pid_ == 0) {
    dup2(input.reader.get(), STDIN_FILENO);
    dup2(output.writer.get(), STDOUT_FILENO);
    dup2(errors.writer.get(), STDERR_FILENO);
    become_command(command, options, guard_);
  }
  exit_ = os::Fd(checked(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), "pidfd_open"));
  input_ = std::move(input.writer);
  out_.pipe = std::move(output.reader);
  err_.pipe = std::move(errors.reader);
  for (const Stream* stream : {&out_, &err_}) {
    fcntl(stream->pipe.get(), F_SETPIPE_SZ, kPipeCapacity);
    fcntl(stream->pipe.get(), F_SETFL, O_NONBLOCK);
  }
  started.writer = {};
  os::read_all(started.reader);  // Ends at the exec: from then on pid() names the command itself.
}

Child::~Child() {
  signal(SIGKILL);  // It may have left the group.
  signal_group(SIGKILL);
  if (exit_) waitpid(pid_, nullptr, 0);
  waitpid(guard_, nullptr, 0);
}

void Child::collect(bool block) {
  std::array<pollfd, 3> sources{
      {{exit_.get(), POLLIN, 0}, {out_.pipe.get(), POLLIN, 0}, {err_.pipe.get(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), block ? -1 : 0);
  if (int status = 0; exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    exit_ = {};
  }
  std::array<char, 16384> chunk;
  for (Stream* stream : {&out_, &err_}) {
    while (stream->pipe) {
      const ssize_t count = read(stream->pipe.get(), chunk.data(), chunk.size());
      if (count < 0) break;
      if (count == 0) stream->pipe = {};
      stream->text.append(chunk.data(), count);
    }
  }
}

std::string Child::next_line(Stream& stream, std::string_view text) {
  for (;;) {
    const size_t end = stream.text.find('\n', stream.next_line);
    if (end != std::string::npos) {
      std::string line = stream.text.substr(stream.next_line, end - stream.next_line);
      stream.next_line = end + 1;
      if (line.find(text) != std::string::npos) return line;
    } else if (stream.pipe) {
      collect(true);
    } else {
      collect(false);
      throw Error(
          fmt::format("no line with \"{}\" came\nstdout: {}\nstderr: {}", text, out_.text, err_.text));
    }
  }
}

void Child::write(std::string_view input) {
  if (!os::write_all(input_, input)) throw Error("cannot write to the command: " + errno_text());
}

void Child::signal(int number) const {
  if (exit_) kill(pid_, number);
}

void Child::signal_group(int number) const {
  kill(-guard_, number);
}

bool Child::running() {
  collect(false);
  return static_cast<bool>(exit_);
}

int Child::wait() {
  while (exit_) collect(true);
  return status_;
}

const std::string& Child::out() {
  collect(false);
  return out_.text;
}

const std::string& Child::err() {
  collect(false);
  return err_.text;
}

Result run(const Command& command, const ChildOptions& options) {
  Child child(command, options);
  child.close_input();
  const int status = child.wait();
  return {status, child.out(), child.err()};
}

std::string vmscope_path() {
  return VMSCOPE_PROGRAM;
}

}  // namespace vmscope::test
