#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace vmscope::test {

/// A program, looked up on PATH, and its arguments.
using Command = std::vector<std::string>;

struct ChildOptions {
  std::vector<std::string> environment;  ///< `NAME=value`, on top of ours.
  std::string folder;                    ///< The working folder; ours if empty.
  std::optional<uid_t> user;             ///< Also the group id. Needs root.
  std::chrono::seconds deadline{60};
};

/// A command that runs in a process group of its own. The whole group gets SIGKILL at the deadline, in the
/// destructor, and if this program dies, so no member can block for longer than the deadline.
///
/// Output is collected whenever a member is called; in between, the command can write 1 MiB to each stream.
class Child {
 public:
  /// A command that cannot be started ends with status 127. Throws Error if there is no process to be had.
  explicit Child(const Command& command, const ChildOptions& options = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }

  /// The next line of stdout that holds `text`, passing over others. Throws Error, quoting both streams, if
  /// stdout ends first.
  std::string wait_for_line(std::string_view text = {}) { return next_line(out_, text); }
  /// The same for stderr.
  std::string wait_for_error_line(std::string_view text = {}) { return next_line(err_, text); }

  void write(std::string_view input);
  void close_input() { input_ = {}; }

  void signal(int number) const;
  /// Signals the command's descendants too, as a terminal does.
  void signal_group(int number) const;

  bool running();
  /// The exit status, or 128 plus the number of the signal that ended the command.
  int wait();

  /// All that the command has written so far.
  const std::string& out();
  const std::string& err();

 private:
  struct Stream {
    os::Fd pipe;  ///< Empty once the stream has ended.
    std::string text;
    size_t next_line = 0;
  };

  /// Takes in output and the exit status. With `block`, first waits for either.
  void collect(bool block);
  std::string next_line(Stream& stream, std::string_view text);

  pid_t guard_ = 0;  ///< Leads the group, which keeps its id from being reused, and kills it.
  pid_t pid_ = 0;
  os::Fd lifeline_;  ///< The guard acts when this closes.
  os::Fd exit_;      ///< A pidfd; empty once the status is known.
  os::Fd input_;
  Stream out_;
  Stream err_;
  int status_ = 0;
};

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a command to its end, with no input.
Result run(const Command& command, const ChildOptions& options = {});

/// The `vmscope` program of this build.
std::string vmscope_path();

}  // namespace vmscope::test
