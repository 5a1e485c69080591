#pragma once

#include <string_view>

#include "analysis/code_index.h"

namespace vmscope::analysis {

/// What a METHOD of the command line means: see model::match_method.
struct MethodSearch {
  /// A compilation that has a matching method inlined.
  struct Host {
    model::CompilationId compilation{};
    uint32_t copies = 0;
  };

  std::string wanted;
  std::vector<bool> matches;                       ///< For each of the code map's methods.
  std::vector<std::string> names;                  ///< Of all that match, in order.
  std::vector<model::CompilationId> compilations;  ///< In the order of CodeIndex::by_cost, like `hosts`.
  std::vector<Host> hosts;
  Cost interpreted;  ///< Of samples that have a matching method on the stack, in the interpreter.
  std::vector<std::string> nearest;  ///< Names like `wanted`, if nothing matches.
};

MethodSearch search_method(const CodeIndex& index, std::string_view wanted);

}  // namespace vmscope::analysis
