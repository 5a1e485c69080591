#include "analysis/report.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"
#include "cli/source_text.h"
#include "views/json.h"
#include "views/page.h"
#include "views/terminal.h"

namespace vmscope::cli {
namespace {

struct ReportOptions {
  SourceOptions source;
  bool json = false;
  std::optional<std::string> page;
  std::vector<std::string> source_roots;
};

std::string render(const analysis::Report& report, const ReportOptions& options, SourceText& files) {
  if (options.page) return views::html_page(report, {.source = files.lines_for(report.profile)});
  if (options.json) return views::json_report(report);
  return views::terminal_report(report, views::Terminal::of(STDOUT_FILENO));
}

int run_report(const ReportOptions& options) {
  const Source source(options.source);
  SourceText files(options.source_roots);
  Output output(options.page.value_or("-"), source.path());
  const model::Profile profile = source.load();
  output.write(render(analysis::Report(profile), options, files));
  output.finish();
  if (options.page && !output.is_standard_output()) tell(fmt::format("Wrote {}", *options.page));
  return 0;
}

}  // namespace

Command add_report(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* command = app.add_subcommand("report", "Show where the time went");
  add_source(*command, options->source);
  CLI::Option* json = command->add_flag("--json", options->json, "Print JSON");
  CLI::Option* page =
      command->add_option("-o,--output", options->page, "Write one self-contained page with a flame graph")
          ->type_name("FILE.html")
          ->excludes(json);
  add_source_roots(*command, options->source_roots)->needs(page);
  return {command, [options] { return run_report(*options); }};
}

}  // namespace vmscope::cli
