#include "cli/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "os/error.h"
#include "record/recorder.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

struct Options {
  std::vector<std::string> target;
  std::vector<std::string> events;
  std::optional<Nanos> duration;
  std::optional<Nanos> interval;
  std::string output;
  bool no_agent = false;
};

record::Settings to_settings(const Options& options) {
  record::Settings settings{
      .duration = options.duration, .use_agent = !options.no_agent, .output = options.output};
  settings.interval = options.interval.value_or(settings.interval);
  if (settings.interval < record::kShortestInterval || settings.interval > record::kLongestInterval) {
    throw UsageError(
        fmt::format("an interval of {} is out of range", views::format_duration(settings.interval)),
        fmt::format("Give -i from {} to {}, with its unit: `-i 1ms`.",
                    views::format_duration(record::kShortestInterval),
                    views::format_duration(record::kLongestInterval)));
  }
  for (const std::string& event : options.events) {
    if (event != "cpu")
      throw UsageError(fmt::format("cannot record the event `{}`", event), "The events are: cpu.");
  }
  if (options.output == "-" || options.output.ends_with(".html")) {
    throw UsageError(fmt::format("-o {}: `record` writes a .vmscope file", options.output),
                     "Give it to `vmscope report` or `vmscope export` afterwards.");
  }
  return settings;
}

int run_record(const Options& options) {
  const record::Settings settings = to_settings(options);
  const std::string& first = options.target.front();
  if (!std::ranges::all_of(first, [](unsigned char c) { return std::isdigit(c) != 0; })) {
    return record::record_command(options.target, settings, launch_observer());
  }
  pid_t pid = 0;
  std::from_chars(first.data(), first.data() + first.size(), pid);
  if (pid <= 0 || options.target.size() > 1) {
    throw UsageError("give one pid, or `--` and a command", "`vmscope ps` lists the JVMs that are running.");
  }
  record::record_process(pid, settings, attach_observer(settings.duration));
  return 0;
}

}  // namespace

Command add_record(CLI::App& app) {
  auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand("record", "Record a running JVM, or each JVM that a command starts");
  command->add_option("TARGET", options->target, "The pid of a JVM, or `--` and a command")
      ->required()
      ->type_name("");
  command->add_option("-e,--event", options->events, "What to record: cpu (the default)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("EVENT,...");
  add_duration(*command, "-d,--duration", options->duration,
               "Stop after this long (default: at Ctrl-C or the JVM's end)");
  add_duration(*command, "-i,--interval", options->interval,
               "CPU time between a thread's samples (default: 10ms)");
  command->add_option("-o,--output", options->output, "The recording (default: PROGRAM-PID-TIME.vmscope)")
      ->type_name("FILE");
  command->add_flag("--no-agent", options->no_agent, "Load nothing into the JVM; needs perf events");
  command->footer(
      "Examples:\n  vmscope record 4711\n  vmscope record -d 30s -i 1ms -o slow.vmscope 4711\n  vmscope "
      "record -- mvn test");
  return {command, [options] { return run_record(*options); }};
}

model::Profile record_briefly(pid_t pid, Nanos duration) {
  return record::profile_process(pid, {.duration = duration}, attach_observer(duration));
}

}  // namespace vmscope::cli
