#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "os/clock.h"
#include "os/file.h"

namespace vmscope::os {

/// One line of /proc/PID/maps.
struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  uint64_t inode = 0;
  bool executable = false;
  bool deleted = false;
  std::string path;

  std::string file_name() const { return path.substr(path.rfind('/') + 1); }
};

/// The parts of /proc/PID/status that matter here.
struct Status {
  char state = '?';
  pid_t process = 0;  ///< Differs from the id asked for if that is a thread's.
  pid_t parent = 0;
  pid_t own_id = 0;  ///< The id in the innermost pid namespace.
  uid_t uid = 0;     ///< Effective.
  gid_t gid = 0;     ///< Effective.
  uint64_t caught_signals = 0;

  bool catches(int signal) const { return (caught_signals >> (signal - 1) & 1) != 0; }
  bool stopped() const { return state == 'T' || state == 't'; }
};

/// Another process, seen through /proc. It may end at any moment: queries then give nothing.
/// Thread ids are those of our own pid namespace.
class Process {
 public:
  explicit Process(pid_t pid) : pid_(pid) {}

  static std::vector<Process> all();

  pid_t pid() const { return pid_; }
  std::string proc_path(const std::string& entry) const;

  std::optional<Status> status() const { return thread_status(pid_); }
  std::optional<Status> thread_status(pid_t tid) const;
  /// Nothing, with errno set, if the process is gone or not ours to look at.
  std::optional<std::vector<Mapping>> mappings() const;
  std::vector<std::string> command_line() const;
  std::vector<pid_t> threads() const;
  std::vector<Process> children() const;
  /// The kernel's name for a thread: at most 15 bytes.
  std::optional<std::string> thread_name(pid_t tid) const;
  /// User and system time of all threads, ended ones included.
  std::optional<Nanos> cpu_time() const;
  /// The time since it was forked. Up to 10 ms too long.
  std::optional<Nanos> age() const;
  /// Where a link such as `exe`, `cwd` or `fd/3` points; empty if that is not ours to know.
  std::string link_target(const std::string& entry) const;

  /// Opens an absolute path as the process sees it. No link can lead out of its root.
  Fd open_in_root(const std::string& path, int flags) const;
  /// Opens the very file behind a mapping, or nothing if that is out of reach.
  Fd open_mapped_file(const Mapping& mapping) const;
  /// Opens a regular file, and nothing else, for reading. A relative path starts at the working folder.
  Fd open_regular_file(const std::string& path) const;

 private:
  pid_t pid_;
};

/// At most `limit` bytes from the start of a regular file, whose size another user may control.
/// Empty if it cannot be read.
std::string read_head(const Fd& file, size_t limit);

/// The time since a file, or its name or owner, last changed.
Nanos age_of(const struct stat& file);

}  // namespace vmscope::os
