#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace vmscope::record {

/// Below this, sampling would take most of a thread's time.
constexpr Nanos kShortestInterval = std::chrono::microseconds(50);
constexpr Nanos kLongestInterval = std::chrono::seconds(10);

struct Settings {
  Nanos interval = std::chrono::milliseconds(10);
  std::optional<Nanos> duration;
  bool use_agent = true;

  /// Besides `cpu`, which is always recorded.
  bool jit = true, wall = true, lock = true, thread = true;
  /// Between two looks at all threads, for `wall` and `lock`.
  Nanos wall_interval = std::chrono::milliseconds(100);
  /// With `jit`, parts of methods' names. Machine code is kept of those with the first, sampled or not, and
  /// the JVM compiles those with the second again.
  std::optional<std::string> code_of, recompile;
  bool force = false;  ///< Recompiles even if that leaves a hot loop in the interpreter.
  /// Empty for a name in the current folder that is made from the program's and the time.
  std::string output;
};

/// The state of the recording of one JVM.
struct Progress {
  model::Origin origin;
  model::Totals totals;
  std::string path;  ///< Empty if there is no file.
  uint64_t samples = 0;
  Nanos first_sample{};  ///< By os::now().
  uint64_t timer_samples = 0;
  Nanos handler_time{};  ///< Within the agent's handler, for all timer samples.
};

/// Text in these calls may come from the target.
struct Observer {
  std::function<void(const Progress&)> started = [](const Progress&) {};
  std::function<void(const Progress&)> advanced = [](const Progress&) {};
  std::function<void(const Progress&)> finished = [](const Progress&) {};
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

/// Records until the duration has passed, a signal asks us to stop, or the JVM ends. Throws Error.
void record_process(pid_t pid, const Settings& settings, const Observer& observer);

/// The same with no file.
model::Profile profile_process(pid_t pid, const Settings& settings, const Observer& observer);

/// Runs a command and records each JVM that it starts, until it ends. Returns its exit status, or 1 if that
/// is 0 and a recording has failed. Throws Error only before the command runs.
int record_command(const std::vector<std::string>& command, const Settings& settings,
                   const Observer& observer);

}  // namespace vmscope::record
