#include "cli/source.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/record.h"
#include "formats/source.h"
#include "os/error.h"

namespace vmscope::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kDefaultDuration{5};

std::optional<pid_t> as_pid(const std::string& name) {
  pid_t pid = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), pid);
  std::error_code absent;
  if (error != std::errc() || *end != '\0' || pid <= 0 || fs::is_regular_file(name, absent))
    return std::nullopt;
  return pid;
}

std::string newest_recording() {
  std::optional<std::pair<fs::file_time_type, std::string>> newest;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(".", unreadable)) {
    if (entry.path().extension() != ".vmscope" || !entry.is_regular_file(unreadable)) continue;
    newest = std::max(newest, {{entry.last_write_time(unreadable), entry.path().filename()}});
  }
  if (!newest) {
    throw Error("no *.vmscope recording in the current folder",
                "Name a file or a pid, or make a recording with `vmscope record PID`.");
  }
  return newest->second;
}

}  // namespace

void add_source(CLI::App& command, SourceOptions& options) {
  command
      .add_option("SOURCE", options.name,
                  "A recording, or the pid of a JVM (default: the newest recording in this folder)")
      ->type_name("");
  add_duration(command, "-d,--duration", options.duration,
               fmt::format("With a pid: how long to record (default: {}s)", kDefaultDuration.count()));
}

Source::Source(const SourceOptions& options)
    : pid_(as_pid(options.name.value_or(""))), duration_(options.duration.value_or(kDefaultDuration)) {
  if (pid_) return;
  if (options.duration) throw UsageError("-d applies only to a pid", "Leave it out to read a recording.");
  path_ = options.name ? *options.name : newest_recording();
  if (!options.name) tell(fmt::format("Reading {}", path_));
}

model::Profile Source::load(record::Settings settings) const {
  settings.duration = duration_;
  if (pid_) return record_briefly(*pid_, settings);
  model::Profile profile = formats::read_source(path_);
  if (profile.origin.engine.empty() && !profile.dumps.empty()) {
    throw Error(path_ + " is a thread dump, not a recording",
                fmt::format("`vmscope threads {}` reads it.", path_));
  }
  return profile;
}

}  // namespace vmscope::cli
