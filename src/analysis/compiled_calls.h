#pragma once

#include "analysis/code_index.h"

namespace vmscope::analysis {

/// A call from compiled code that was not inlined, as the samples' stacks show it. Calls of methods of one
/// simple name from one line are taken as one.
struct CompiledCall {
  struct Callee {
    model::FunctionId function{};
    uint32_t line = 0;  ///< One of its lines, which tells overloads apart; 0 if none was seen.
    bool is_native = false;
    Nanos time{};
  };

  model::FunctionId host{};  ///< The compiled method.
  bool is_top_tier = false;
  model::FunctionId caller{};  ///< The host, or a method that is inlined into it.
  uint32_t line = 0;
  uint32_t depth = 0;  ///< Of the caller in the host's inline tree.
  bool is_recursive = false;
  /// A sample fell in the stub that looks a callee up in the receiver's vtable or itable.
  bool is_dispatched = false;
  std::vector<Callee> callees;  ///< The most time first.
  Cost self;   ///< In the callees' own code and in dispatching: what inlining could make cheaper.
  Cost total;  ///< With all that the callees call.
};

/// By self time, then by total time.
std::vector<CompiledCall> compiled_calls(const model::Profile& profile);

/// `get` for `java.util.Map.get`.
std::string_view simple_name(std::string_view function_name);

}  // namespace vmscope::analysis
