#include <CLI/CLI.hpp>

#include <memory>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/source.h"
#include "os/error.h"
#include "record/dump_process.h"
#include "views/threads/json.h"
#include "views/threads/jstack.h"
#include "views/threads/summary.h"

namespace vmscope::cli {
namespace {

struct ThreadsOptions {
  SourceOptions source;
  std::optional<std::string> thread;
  std::string format = "summary";
  record::DumpSettings live;
  std::optional<uint32_t> count;
  std::optional<Nanos> every;
  bool json = false;
  bool all = false;
};

model::Profile load_dumps(const ThreadsOptions& options) {
  const Source source(options.source);
  if (const auto pid = source.pid()) {
    record::DumpSettings settings = options.live;
    settings.period = options.every.value_or(settings.period);
    if (options.every && !options.count)
      throw UsageError("--every needs --count", "For example: --count 5 --every 2s");
    settings.count = options.count.value_or(1);
    return record::dump_process(*pid, settings);
  }
  if (options.live.at_safepoint || options.live.native_frames ||
      options.live.always_asks_for_virtual_threads || options.count || options.every)
    throw UsageError("--safepoint, --native, --virtual, --count and --every apply only to a pid",
                     "Leave them out to read a file.");
  return formats::read_source(source.path());
}

int run_threads(const ThreadsOptions& options) {
  const model::Profile profile = load_dumps(options);
  const analysis::DumpReport report(profile, options.thread);
  Output output("-", "");
  const views::TextSink sink = [&](std::string_view text) { output.write(text); };
  if (options.json) {
    views::write_threads_json(report, sink);
  } else if (options.format == "jstack") {
    for (const std::string& note : profile.notes) tell("Note: " + note);
    views::write_jstack(report, sink);
  } else {
    sink(views::threads_summary(report, views::Terminal::of(STDOUT_FILENO), options.all));
  }
  output.finish();
  return 0;
}

}  // namespace

Command add_threads(CLI::App& app) {
  const auto options = std::make_shared<ThreadsOptions>();
  CLI::App* command =
      app.add_subcommand("threads", "Show deadlocks, who blocks whom, and what threads are doing");
  command
      ->add_option("SOURCE", options->source.name,
                   "The pid of a JVM, a thread dump, a log that holds some, or a recording (default: the "
                   "newest in this folder)")
      ->type_name("");
  command
      ->add_option("--thread", options->thread,
                   "Only threads with this in their name, and those that block them")
      ->type_name("NAME");
  CLI::Option* format = command->add_option("--format", options->format, "What to print (default: summary)")
                            ->check(CLI::IsMember({"summary", "jstack"}))
                            ->type_name("FORMAT");
  CLI::Option* safepoint = command->add_flag("--safepoint", options->live.at_safepoint,
                                             "Ask the JVM for its own dump, which is atomic but pauses it");
  command->add_flag("--native", options->live.native_frames, "Add the frames of the JVM and native libraries")
      ->excludes(safepoint);
  command->add_flag("--virtual", options->live.always_asks_for_virtual_threads,
                    "Have the JVM list unmounted virtual threads even if its heap is nearly full");
  command->add_option("--count", options->count, "Take a series of this many dumps")
      ->check(CLI::Range(1, 100'000))
      ->type_name("N");
  add_duration(*command, "--every", options->every, "The time between them (default: 1s)");
  command->add_flag("--all", options->all, "List every group and frame, not only the first ones");
  command->add_flag("--json", options->json, "Print JSON")->excludes(format);
  command->footer(
      "Examples:\n  vmscope threads 4711\n  vmscope threads 4711 --count 5 --every 2s\n  vmscope threads "
      "dump.txt\n  vmscope threads catalina.out.gz --thread http-nio");
  return {command, [options] { return run_threads(*options); }};
}

}  // namespace vmscope::cli
