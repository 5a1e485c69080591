#pragma once

#include "cli/source.h"

namespace vmscope::cli {

/// SOURCE, METHOD, `-d` and `--recompile`, for the commands that show compiled code.
struct CodeOptions {
  SourceOptions source;
  std::optional<std::string> method;
  std::optional<std::string> recompile;  ///< Empty if the option has no value of its own.
  bool force = false;
};

void add_code_source(CLI::App& command, CodeOptions& options);

struct LoadedCode {
  model::Profile profile;
  std::optional<std::string> method;  ///< METHOD, or else the value of `--recompile`.
};

/// Reads or records the profile, and tells its notes on stderr. With `keep_code`, a recording keeps METHOD's
/// machine code even if it gets no sample. Throws Error if the profile has no `jit` event.
LoadedCode load_code(CodeOptions options, bool keep_code);

}  // namespace vmscope::cli
