#pragma once

#include <string>

#include "analysis/method_search.h"

// Words about compiled code that `jit`, `asm` and the page share. All results are printable.
namespace vmscope::views {

/// `C2`, `C1`, `C1, profiling` or `native wrapper`, with `, OSR` for code that a running loop enters.
std::string compiler_name(const model::Compilation& compilation);

/// Throws Error, with the nearest names, if nothing matches.
void require_match(const analysis::MethodSearch& search);

/// For a method that has no compilation of its own: that it is only inlined or only interpreted, and where to
/// look.
std::string why_not_compiled(const analysis::CodeIndex& index, const analysis::MethodSearch& search);

/// A method's name as one word of a shell command.
std::string shell_word(std::string_view name);

}  // namespace vmscope::views
