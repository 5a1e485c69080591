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
}

LoadedCode load_code(const CodeOptions& options, bool keep_code) {
  const std::string own_value = options.recompile.value_or("");
  LoadedCode loaded{.method = options.method || own_value.empty() ? options.method : own_value};
  const Source source(options.source);
  // The recorder knows names, not signatures.
  const auto name_in = [](const std::string& method) { return method.substr(0, method.find('(')); };
  record::Settings settings{.wall = false, .lock = false, .thread = false};
  if (keep_code && loaded.method) settings.code_of = name_in(*loaded.method);
  if (options.recompile) {
    if (!source.path().empty())
      throw UsageError("--recompile applies only to a pid", "Leave it out to read a recording.");
    settings.recompile = name_in(own_value.empty() ? loaded.method.value_or("") : own_value);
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
