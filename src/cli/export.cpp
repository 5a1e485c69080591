#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/collapsed/writer.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

struct ExportOptions {
  SourceOptions source;
  formats::CollapsedOptions collapsed{.printable = views::printable};
  std::string output = "-";
};

int run_export(const ExportOptions& options) {
  const Source source(options.source);
  Output output(options.output, source.path());
  const model::Profile profile = source.load();

  // The format has no place for what its reader should know.
  for (const std::string& note : profile.notes) tell(fmt::format("Note: {}", note));
  if (profile.cpu_samples.empty()) tell("Note: The source has no CPU samples.");
  if (profile.totals.lost_samples > 0) {
    tell(fmt::format("Note: The recording lost {}.",
                     views::format_count(profile.totals.lost_samples, "sample")));
  }

  formats::write_collapsed(profile, options.collapsed, [&](std::string_view chunk) { output.write(chunk); });
  output.finish();
  if (!output.is_standard_output()) tell(fmt::format("Wrote {}", options.output));
  return 0;
}

}  // namespace

Command add_export(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  CLI::App* command = app.add_subcommand("export", "Write a profile for another tool");
  add_source(*command, options->source);
  command->add_option("--format", "The format to write")
      ->required()
      ->check(CLI::IsMember({"collapsed"}))
      ->type_name("FORMAT");
  command->add_option("--event", "The samples to write (default: cpu)")
      ->check(CLI::IsMember({"cpu"}))
      ->type_name("EVENT");
  command->add_flag("--threads", options->collapsed.threads, "Start each stack with its thread's name");
  command->add_flag("--lines", options->collapsed.lines, "Add line numbers to frames");
  command->add_option("-o,--output", options->output, "Write to a file, not to standard output")
      ->type_name("FILE");
  return {command, [options] { return run_export(*options); }};
}

}  // namespace vmscope::cli
