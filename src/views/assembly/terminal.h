#pragma once

#include <span>

#include "views/assembly/source_lines.h"
#include "views/lines.h"

namespace vmscope::views {

struct AssemblyView {
  Terminal terminal;
  bool shows_all = false;  ///< Everything in address order, in place of the hot regions.
  SourceLines source;      ///< May be empty.
  /// Compilations that were also meant, but are only named.
  std::span<const model::CompilationId> others;
  std::string remark;  ///< Printable; shown below the summary.
};

/// The summary, then the instructions.
std::string terminal_assembly(const analysis::CodeIndex& index, const analysis::Listing& listing,
                              const AssemblyView& view);

}  // namespace vmscope::views
