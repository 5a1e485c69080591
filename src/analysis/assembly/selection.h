#pragma once

#include <vector>

#include "analysis/code_index.h"

namespace vmscope::analysis {

/// Those of `candidates` whose machine code is in the recording. The hottest method's come first, and
/// otherwise they keep their order.
std::vector<model::CompilationId> with_machine_code(const CodeIndex& index,
                                                    std::vector<model::CompilationId> candidates);

/// The compilations, with machine code, of the method whose own code has the most time. The hottest first.
std::vector<model::CompilationId> of_hottest_method(const CodeIndex& index);

}  // namespace vmscope::analysis
