#pragma once

#include <string>
#include <string_view>

#include "bench.h"
#include "model/profile.h"
#include "os/process.h"
#include "support/temp_dir.h"

// The processes of a measurement. Everything here throws Error if one of them fails.

namespace vmscope::bench {

constexpr std::chrono::milliseconds kDefaultInterval{10};
/// No process of a benchmark lives longer.
constexpr std::chrono::hours kDeadline{3};

constexpr const char* kVmscope = "vmscope";
constexpr const char* kDefaultEvents = "cpu,wall,lock,jit,thread";
constexpr const char* kVmscopeByDefault = "vmscope, default events";
constexpr const char* kAsyncProfiler = "async-profiler";

/// What a command prints.
std::string output_of(const test::Command& command);

/// The whole number that follows `key` in `text`.
int64_t number_after(std::string_view text, std::string_view key);

inline double microseconds(Nanos time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

/// A JVM that has printed `ready`. Its class path holds the benchmarks' and the tests' programs, and H2.
class Target {
 public:
  Target(const test::Jdk& jdk, const std::vector<std::string>& arguments);
  ~Target();

  test::Child& child() { return child_; }
  std::string pid() const { return std::to_string(child_.pid()); }
  os::Process process() const { return os::Process(child_.pid()); }

 private:
  test::TempDir folder_;
  test::Child child_;
};

struct Recording {
  model::Profile profile;
  size_t file_size = 0;
  Nanos handler_time{};  ///< The mean.
  Nanos first_sample{};  ///< On the clock of os::now.
};

/// `vmscope record`, which may take a moment to get going.
class VmscopeRun {
 public:
  VmscopeRun(const Target& target, Nanos interval, const std::string& events = "cpu");

  /// The recorder's own CPU time so far.
  Nanos cpu_time();
  size_t samples_so_far() const;
  Recording stop();

 private:
  test::TempDir folder_;
  std::string path_ = folder_ / "bench.vmscope";
  test::Child recorder_;
};

struct AsyncProfilerTotals {
  int64_t samples = 0;
  Nanos stack_walk_time{};  ///< The mean; 0 unless the options include `-F stats`.
};

/// `asprof start`, which is sampling once it is constructed.
class AsyncProfilerRun {
 public:
  AsyncProfilerRun(const Settings& settings, const Target& target, Nanos interval, test::Command options);

  AsyncProfilerTotals stop();

 private:
  std::string asprof_;
  std::string pid_;
};

/// A Flight Recording of execution samples alone, which is sampling once it is constructed.
class JfrRun {
 public:
  JfrRun(const Settings& settings, const Target& target, std::chrono::milliseconds interval);

  /// Returns the number of samples.
  int64_t stop();

 private:
  test::TempDir folder_;
  test::Jdk jdk_;
  std::string pid_;
};

}  // namespace vmscope::bench
