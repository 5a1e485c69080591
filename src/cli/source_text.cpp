#include "cli/source_text.h"

#include <CLI/CLI.hpp>

namespace vmscope::cli {

CLI::Option* add_source_roots(CLI::App& command, std::vector<std::string>& roots) {
  return command.add_option("--source", roots, "Show source lines from here; may be repeated")
      ->type_name("DIR|JAR")
      ->allow_extra_args(false);
}

views::SourceLines SourceText::lines_for(const model::Profile& profile) {
  if (!has_roots_) return {};
  return [this, &profile](const analysis::Listing::Frame& frame) {
    const auto& lines = files_.lines_of(profile.frames[profile.code[frame.method].function]);
    return frame.line != 0 && frame.line <= lines.size() ? lines[frame.line - 1] : "";
  };
}

}  // namespace vmscope::cli
