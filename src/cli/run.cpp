#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "cli/commands.h"
#include "cli/output.h"
#include "os/error.h"

namespace vmscope::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

int fail(int status, std::string_view cause, std::string_view remedy = {}) {
  tell(fmt::format("vmscope: {}", cause));
  if (!remedy.empty()) tell(remedy);
  return status;
}

std::string help_hint(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (chosen.empty()) return "Run `vmscope --help` for the commands.";
  return fmt::format("Run `vmscope {} --help` for its options.", chosen.front()->get_name());
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("A profiler for running HotSpot JVMs.", "vmscope");
  app.set_version_flag("--version", "vmscope " VMSCOPE_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);

  const std::array commands{add_ps(app),  add_record(app), add_report(app), add_threads(app), add_jit(app),
                            add_asm(app), add_events(app), add_export(app), add_hsdis(app)};
  // Set after the commands are added, or they would inherit it.
  app.footer("To start: `vmscope ps`, `vmscope record PID`, Ctrl-C, `vmscope report`.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), help_hint(app));
  }
  for (const Command& command : commands) {
    if (command.options->parsed()) return command.run();
  }
  std::fputs(app.help().c_str(), stderr);
  return kWrongUsage;
}

}  // namespace

int run(int argc, char** argv) {
  try {
    const int status = parse_and_run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw Error(fmt::format("cannot write to standard output: {}", errno_text()));
    }
    return status;
  } catch (const UsageError& error) {
    return fail(kWrongUsage, error.what(), error.remedy());
  } catch (const Error& error) {
    return fail(kFailure, error.what(), error.remedy());
  } catch (const std::bad_alloc&) {
    return fail(kFailure, "out of memory");
  } catch (const std::exception& error) {
    return fail(kFailure, error.what());
  }
}

}  // namespace vmscope::cli
