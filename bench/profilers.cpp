#include "profilers.h"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "formats/source.h"
#include "os/error.h"

namespace vmscope::bench {
namespace {

/// Where Debian's libh2-java puts it.
constexpr const char* kH2Jar = "/usr/share/java/h2.jar";

test::Command java_command(const test::Jdk& jdk, const std::string& temporary_folder,
                           const std::vector<std::string>& arguments) {
  test::Command command{jdk.java, "-Djava.io.tmpdir=" + temporary_folder, "-cp",
                        fmt::format("{}:{}:{}", VMSCOPE_BENCH_CLASSES, test::classpath(), kH2Jar)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace

std::string output_of(const test::Command& command) {
  const test::Result result = test::run(command);
  if (result.status != 0) {
    throw Error(
        fmt::format("{} ended with status {}: {}{}", command[0], result.status, result.out, result.err));
  }
  return result.out;
}

int64_t number_after(std::string_view text, std::string_view key) {
  const size_t start = text.find(key);
  if (start == std::string_view::npos) throw Error(fmt::format("no \"{}\" in: {}", key, text));
  return std::strtoll(std::string(text.substr(start + key.size())).c_str(), nullptr, 10);
}

Target::Target(const test::Jdk& jdk, const std::vector<std::string>& arguments)
    : child_(java_command(jdk, folder_.path(), arguments), {.deadline = kDeadline}) {
  child_.wait_for_line("ready");
}

Target::~Target() {
  child_.signal(SIGTERM);  // So that it removes its files from /tmp.
  child_.wait();
}

VmscopeRun::VmscopeRun(const Target& target, Nanos interval, const std::string& events)
    : recorder_({test::vmscope_path(), "record", "-e", events, "-i",
                 fmt::format("{:.0f}us", microseconds(interval)), "-o", path_, target.pid()},
                {.environment = {"VMSCOPE_STATS=1"}, .deadline = kDeadline}) {}

Nanos VmscopeRun::cpu_time() {
  const auto time = os::Process(recorder_.pid()).cpu_time();
  if (!time || !recorder_.running()) throw Error("vmscope ended early: " + recorder_.err());
  return *time;
}

size_t VmscopeRun::samples_so_far() const {
  return formats::read_source(path_).cpu_samples.size();
}

Recording VmscopeRun::stop() {
  recorder_.signal(SIGINT);
  if (recorder_.wait() != 0) throw Error("vmscope failed: " + recorder_.err());
  Recording recording{.profile = formats::read_source(path_),
                      .file_size = std::filesystem::file_size(path_),
                      .handler_time = Nanos(number_after(recorder_.err(), "handler_ns=")),
                      .first_sample = Nanos(number_after(recorder_.err(), "first_sample_monotonic_ns="))};
  if (recording.profile.cpu_samples.empty()) throw Error("vmscope took no sample: " + recorder_.err());
  return recording;
}

AsyncProfilerRun::AsyncProfilerRun(const Settings& settings, const Target& target, Nanos interval,
                                   test::Command options)
    : asprof_(settings.asprof), pid_(target.pid()) {
  options.insert(options.begin(), {asprof_, "start", "-i", std::to_string(interval.count())});
  options.push_back(pid_);
  output_of(options);
}

AsyncProfilerTotals AsyncProfilerRun::stop() {
  const std::string metrics = output_of({asprof_, "metrics", pid_});
  output_of({asprof_, "stop", "-o", "flat=1", pid_});
  const bool timed = metrics.find("stackwalk_ns_avg") != std::string::npos;
  return {number_after(metrics, "samples_total"),
          Nanos(timed ? number_after(metrics, "stackwalk_ns_avg") : 0)};
}

JfrRun::JfrRun(const Settings& settings, const Target& target, std::chrono::milliseconds interval)
    : jdk_(settings.jdk), pid_(target.pid()) {
  const std::string configuration = folder_.write(
      "samples.jfc", fmt::format(R"(<configuration version="2.0"><event name="jdk.ExecutionSample">)"
                                 R"(<setting name="enabled">true</setting>)"
                                 R"(<setting name="period">{} ms</setting></event></configuration>)",
                                 interval.count()));
  output_of({jdk_.tool("jcmd"), pid_, "JFR.start", "name=bench", "settings=" + configuration});
}

int64_t JfrRun::stop() {
  output_of({jdk_.tool("jcmd"), pid_, "JFR.stop", "name=bench", "filename=" + folder_ / "bench.jfr"});
  return number_after(output_of({jdk_.tool("jfr"), "summary", folder_ / "bench.jfr"}), "jdk.ExecutionSample");
}

}  // namespace vmscope::bench
