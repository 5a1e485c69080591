#pragma once

#include "analysis/code_index.h"

namespace vmscope::analysis {

/// One scope of a compilation.
struct InlineNode {
  model::JavaMethodId method{};
  uint32_t depth = 0;  ///< 0 for the compiled method.
  int32_t bci = 0;     ///< Of the call, like `line`.
  uint32_t line = 0;
  Cost cost;  ///< With what is inlined into it. For all but the first, it needs the machine code's positions.
};

/// In pre-order; a method's calls are in the order of its bytecode.
std::vector<InlineNode> inline_tree(const CodeIndex& index, model::CompilationId id);

}  // namespace vmscope::analysis
