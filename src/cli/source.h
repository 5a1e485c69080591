#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "cli/commands.h"
#include "record/recorder.h"

namespace vmscope::cli {

/// SOURCE and `-d`, as given on the command line.
struct SourceOptions {
  std::optional<std::string> name;
  std::optional<Nanos> duration;
};

void add_source(CLI::App& command, SourceOptions& options);

/// Where a profile comes from: a file, or a process to record first.
class Source {
 public:
  /// A number is a pid, unless a file has that name. Without a name, takes the newest recording in the
  /// current folder and says so on stderr. Throws Error if there is none, and UsageError for `-d` with a
  /// file.
  explicit Source(const SourceOptions& options);

  /// Empty for a process.
  const std::string& path() const { return path_; }
  std::optional<pid_t> pid() const { return pid_; }
  /// `settings` are for a process; the duration is the options'. Throws Error for a thread dump.
  model::Profile load(record::Settings settings = {}) const;

 private:
  std::string path_;
  std::optional<pid_t> pid_;
  Nanos duration_;
};

}  // namespace vmscope::cli
