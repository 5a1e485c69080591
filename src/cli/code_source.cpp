#include "cli/code_source.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/output.h"
#include "cli/record.h"
#include "os/error.h"

namespace vmscope::cli {

void add_code_source(CLI::App& command, CodeOptions& options) {
  add_source(command, options.source);
  command.add_option("METHOD", options.method, "A part of package.Class.method")->type_name("");
  command
      .add_option_function<std::string>(
          "--recompile", [&options](const std::string& method) { options.recompile = method; },
          kRecompileHelp)
      ->expected(0, 1)
      ->type_name("[METHOD]");
  command.add_flag("--force", options.force, kForceHelp)->needs("--recompile");
}

LoadedCode load_code(CodeOptions options, bool keep_code) {
  // In `--recompile PID METHOD`, the option has taken the pid.
  if (options.recompile && !options.method && !options.recompile->empty() &&
      options.recompile->find_first_not_of("0123456789") == std::string::npos)
    options.method = std::exchange(options.source.name, std::exchange(options.recompile, ""));
  const std::string own_value = options.recompile.value_or("");
  LoadedCode loaded{.method = options.method || own_value.empty() ? options.method : own_value};
  const Source source(options.source);

  record::Settings settings{.wall = false, .lock = false, .thread = false};
  if (keep_code && loaded.method) settings.code_of = loaded.method->substr(0, loaded.method->find('('));
  if (options.recompile) {
    if (!source.path().empty())
      throw UsageError("--recompile applies only to a pid", "Leave it out to read a recording.");
    settings.recompile = own_value.empty() ? loaded.method.value_or("") : own_value;
    settings.force = options.force;
    if (settings.recompile->empty())
      throw UsageError("--recompile needs a METHOD", "For example: --recompile HashMap.getNode");
  }
  loaded.profile = source.load(settings);
  if (!source.path().empty()) {
    for (const std::string& note : loaded.profile.notes) tell(fmt::format("Note: {}", note));
  }
  if (!loaded.profile.code.setup) {
    throw Error("the source does not have the jit event",
                "Record with `vmscope record -e cpu,jit`, which is the default.");
  }
  return loaded;
}

}  // namespace vmscope::cli
