#pragma once

#include <span>
#include <string_view>

#include "views/assembly/source_lines.h"

namespace vmscope::views {

/// Hands the document to `write` in pieces, since it may be large. `remark` says why there is no compilation,
/// or where else to look. The keys are listed in docs/assembly.md, and are a contract.
void json_assembly(const analysis::CodeIndex& index, std::span<const model::CompilationId> compilations,
                   machine::Syntax syntax, const SourceLines& source, const std::string& remark,
                   const std::function<void(std::string_view)>& write);

}  // namespace vmscope::views
