#include "cli/record.h"

#include <fmt/format.h>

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

constexpr Nanos kShortestWallInterval = std::chrono::milliseconds(1);
constexpr std::array<std::string_view, 5> kEvents = {"cpu", "wall", "lock", "jit", "thread"};

struct Options {
  std::vector<std::string> target;
  std::vector<std::string> events;
  std::optional<Nanos> duration;
  std::optional<Nanos> interval, wall_interval;
  std::string output;
  std::optional<std::string> code_of, recompile;
  bool no_agent = false;
  bool force = false;
};

record::Settings to_settings(const Options& options) {
  const auto wants = [&](std::string_view event) {
    return options.events.empty() || std::ranges::count(options.events, event) != 0;
  };
  record::Settings settings{.duration = options.duration,
                            .use_agent = !options.no_agent,
                            .jit = wants("jit"),
                            .wall = wants("wall"),
                            .lock = wants("lock"),
                            .thread = wants("thread"),
                            .code_of = options.code_of,
                            .recompile = options.recompile,
                            .force = options.force,
                            .output = options.output};
  // If only events that look at all threads are named, -i is theirs.
  const bool interval_is_wall = !wants("cpu") && (settings.wall || settings.lock);
  settings.wall_interval = options.wall_interval.value_or(
      interval_is_wall ? options.interval.value_or(settings.wall_interval) : settings.wall_interval);
  if (settings.wall_interval < kShortestWallInterval || settings.wall_interval > record::kLongestInterval) {
    throw UsageError(
        fmt::format("a wall interval of {} is out of range", views::format_duration(settings.wall_interval)),
        fmt::format("Give one from {} to {}.", views::format_duration(kShortestWallInterval),
                    views::format_duration(record::kLongestInterval)));
  }
  if (!interval_is_wall) settings.interval = options.interval.value_or(settings.interval);
  if (settings.interval < record::kShortestInterval || settings.interval > record::kLongestInterval) {
    throw UsageError(
        fmt::format("an interval of {} is out of range", views::format_duration(settings.interval)),
        fmt::format("Give -i from {} to {}, with its unit: `-i 1ms`.",
                    views::format_duration(record::kShortestInterval),
                    views::format_duration(record::kLongestInterval)));
  }
  for (const std::string& event : options.events) {
    if (std::ranges::count(kEvents, event) == 0)
      throw UsageError(fmt::format("cannot record the event `{}`", event),
                       fmt::format("The events are: {}.", fmt::join(kEvents, ", ")));
  }
  if ((settings.code_of || settings.recompile) && !settings.jit)
    throw UsageError("--code and --recompile need the jit event", "Add it: `-e cpu,jit`.");
  if (settings.recompile == "")
    throw UsageError("--recompile needs a METHOD", "For example: --recompile HashMap.getNode");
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
    if (settings.recompile)
      throw UsageError("--recompile applies only to a pid",
                       "A JVM that vmscope starts has precise positions without it.");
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
  command
      ->add_option("-e,--event", options->events,
                   fmt::format("What to record (default: {}); cpu always is", fmt::join(kEvents, ",")))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("EVENT,...");
  add_duration(*command, "-d,--duration", options->duration,
               "Stop after this long (default: at Ctrl-C or the JVM's end)");
  add_duration(*command, "-i,--interval", options->interval,
               "CPU time between a thread's samples (default: 10ms)");
  add_duration(*command, "--wall-interval", options->wall_interval,
               "Time between two looks at all threads, for wall and lock (default: 100ms)");
  command->add_option("-o,--output", options->output, "The recording (default: PROGRAM-PID-TIME.vmscope)")
      ->type_name("FILE");
  CLI::Option* no_agent =
      command->add_flag("--no-agent", options->no_agent, "Load nothing into the JVM; needs perf events");
  command
      ->add_option("--code", options->code_of,
                   "Keep the machine code of these methods even if they get no sample")
      ->type_name("METHOD");
  command->add_option("--recompile", options->recompile, kRecompileHelp)
      ->type_name("METHOD")
      ->excludes(no_agent);
  command->add_flag("--force", options->force, kForceHelp)->needs("--recompile");
  command->footer(
      "Examples:\n  vmscope record 4711\n  vmscope record -d 30s -i 1ms -o slow.vmscope 4711\n  vmscope "
      "record -- mvn test");
  return {command, [options] { return run_record(*options); }};
}

model::Profile record_briefly(pid_t pid, const record::Settings& settings) {
  return record::profile_process(pid, settings, attach_observer(settings.duration));
}

}  // namespace vmscope::cli
