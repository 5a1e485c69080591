#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "formats/source_files.h"
#include "views/assembly/source_lines.h"

namespace vmscope::cli {

/// Adds `--source`.
CLI::Option* add_source_roots(CLI::App& command, std::vector<std::string>& roots);

/// The source files that `--source` names.
class SourceText {
 public:
  /// Throws Error if a root cannot be read.
  explicit SourceText(const std::vector<std::string>& roots) : files_(roots), has_roots_(!roots.empty()) {}

  /// Empty without roots. This object and the profile must outlive it.
  views::SourceLines lines_for(const model::Profile& profile);

 private:
  formats::SourceFiles files_;
  bool has_roots_;
};

}  // namespace vmscope::cli
