#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <map>
#include <memory>

#include "analysis/event_stacks.h"
#include "cli/commands.h"
#include "cli/missing_event.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/collapsed/writer.h"
#include "formats/perf_map/writer.h"
#include "os/error.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

struct ExportOptions {
  SourceOptions source;
  std::string format;
  std::string event = "cpu";
  formats::CollapsedOptions collapsed{.printable = views::printable};
  std::string output = "-";
};

const std::map<std::string, analysis::StackEvent> kExportedEvents = {
    {"cpu", analysis::StackEvent::kCpu},
    {"wall", analysis::StackEvent::kWall},
    {"lock", analysis::StackEvent::kLock},
    {"lock-holder", analysis::StackEvent::kLockHolder}};

void export_collapsed(const model::Profile& profile, const ExportOptions& options, Output& output) {
  const analysis::StackEvent event = kExportedEvents.at(options.event);
  const std::string recorded = event == analysis::StackEvent::kLockHolder ? "lock" : options.event;
  const auto stacks = analysis::event_stacks(profile, event);
  if (!stacks) throw missing_event(recorded);
  if (event != analysis::StackEvent::kCpu) {
    if (stacks->rows.empty()) tell(fmt::format("Note: The source has no {} time.", recorded));
  } else {
    if (stacks->rows.empty()) tell("Note: The source has no CPU samples.");
    if (profile.totals.lost_samples > 0) {
      tell(fmt::format("Note: The recording lost {}.",
                       views::format_count(profile.totals.lost_samples, "sample")));
    }
  }
  formats::write_collapsed(profile, *stacks, options.collapsed,
                           [&](std::string_view chunk) { output.write(chunk); });
}

void export_perf_map(const model::Profile& profile, Output& output) {
  output.write(formats::perf_map(profile, views::printable));
  if (profile.code.missed_compilations > 0) {
    tell(fmt::format("Note: The map lacks {} that the JVM freed too soon.",
                     views::format_count(profile.code.missed_compilations, "compilation")));
  }
}

int run_export(const CLI::App& command, const ExportOptions& options) {
  const bool is_perf_map = options.format == "perf-map";
  for (const char* name : {"--event", "--threads", "--lines"}) {
    if (is_perf_map && command.count(name) > 0)
      throw UsageError(fmt::format("{} does not apply to a perf map", name),
                       "Leave it out, or use --format collapsed.");
  }
  const Source source(options.source);
  Output output(options.output, source.path());
  const model::Profile profile = source.load();

  // The formats have no place for what their reader should know.
  for (const std::string& note : profile.notes) tell(fmt::format("Note: {}", note));
  if (is_perf_map) {
    export_perf_map(profile, output);
  } else {
    export_collapsed(profile, options, output);
  }
  output.finish();
  if (!output.is_standard_output()) tell(fmt::format("Wrote {}", options.output));
  return 0;
}

}  // namespace

Command add_export(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  CLI::App* command = app.add_subcommand("export", "Write a profile for another tool");
  add_source(*command, options->source);
  command->add_option("--format", options->format, "The format to write")
      ->required()
      ->check(CLI::IsMember({"collapsed", "perf-map"}))
      ->type_name("FORMAT");
  command->add_option("--event", options->event, "The samples to write (default: cpu)")
      ->check(CLI::IsMember(kExportedEvents))
      ->type_name("EVENT");
  command->add_flag("--threads", options->collapsed.threads, "Start each stack with its thread's name");
  command->add_flag("--lines", options->collapsed.lines, "Add line numbers to frames");
  command->add_option("-o,--output", options->output, "Write to a file, not to standard output")
      ->type_name("FILE");
  return {command, [command, options] { return run_export(*command, *options); }};
}

}  // namespace vmscope::cli
