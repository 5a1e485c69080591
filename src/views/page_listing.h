#pragma once

#include "views/assembly/source_lines.h"

namespace vmscope::views {

/// A compilation's machine code and the source lines that it needs, as one line of JSON: a `Listing` of
/// web/src/code/data.ts. Every string is printable. `source` may be empty.
std::string page_listing(const analysis::CodeIndex& index, model::CompilationId id,
                         const SourceLines& source);

}  // namespace vmscope::views
