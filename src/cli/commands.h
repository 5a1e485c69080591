#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
class Option;
}  // namespace CLI

namespace vmscope::cli {

/// A subcommand, and what to do once its options are parsed. `run` returns the exit status, and throws
/// vmscope::Error for a failure or vmscope::UsageError for wrong usage.
struct Command {
  CLI::App* options;
  std::function<int()> run;
};

Command add_ps(CLI::App& app);
Command add_record(CLI::App& app);
Command add_report(CLI::App& app);
Command add_threads(CLI::App& app);
Command add_jit(CLI::App& app);
Command add_asm(CLI::App& app);
Command add_events(CLI::App& app);
Command add_export(CLI::App& app);
Command add_hsdis(CLI::App& app);

/// The whole program. Returns the exit status: 0 success, 1 failure, 2 wrong usage.
int run(int argc, char** argv);

}  // namespace vmscope::cli
