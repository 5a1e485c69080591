#include <CLI/CLI.hpp>

#include <memory>

#include "cli/output.h"
#include "cli/source.h"
#include "formats/source.h"
#include "os/error.h"
#include "views/threads/json.h"
#include "views/threads/jstack.h"
#include "views/threads/summary.h"

namespace vmscope::cli {
namespace {

struct ThreadsOptions {
  SourceOptions source;
  std::optional<std::string> thread;
  std::string format = "summary";
  bool json = false;
  bool all = false;
};

model::Profile load_dumps(const ThreadsOptions& options) {
  const Source source(options.source);
  if (source.path().empty())
    throw UsageError("threads reads files, not processes", "Save a dump with `jstack -l PID > dump.txt`.");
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
      ->add_option(
          "SOURCE", options->source.name,
          "A thread dump, a log that holds some, or a recording (default: the newest in this folder)")
      ->type_name("");
  command
      ->add_option("--thread", options->thread,
                   "Only threads with this in their name, and those that block them")
      ->type_name("NAME");
  CLI::Option* format = command->add_option("--format", options->format, "What to print (default: summary)")
                            ->check(CLI::IsMember({"summary", "jstack"}))
                            ->type_name("FORMAT");
  command->add_flag("--all", options->all, "List every group and frame, not only the first ones");
  command->add_flag("--json", options->json, "Print JSON")->excludes(format);
  command->footer(
      "Examples:\n  vmscope threads dump.txt\n  vmscope threads catalina.out.gz --thread http-nio");
  return {command, [options] { return run_threads(*options); }};
}

}  // namespace vmscope::cli
