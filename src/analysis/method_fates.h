#pragma once

#include "analysis/call_tree.h"
#include "analysis/code_index.h"

namespace vmscope::analysis {

/// What the JIT made of each method of a call tree.
struct MethodFates {
  struct Fate {
    uint32_t compilations = 0;
    uint32_t hosts = 0;         ///< Compilations of other methods that have it inlined.
    uint32_t unseen_hosts = 0;  ///< Those of `hosts` whose method is not in the call tree.
    // How its frames were seen to run.
    bool ran_interpreted = false;
    bool ran_compiled = false;
    bool ran_as_native_method = false;
  };

  MethodFates(const CallTree& tree, const CodeIndex& index);

  model::Table<MethodId, Fate> fates;
  /// The call tree's method of the same name, if there is one.
  model::Table<model::FunctionId, std::optional<MethodId>> method_of;
};

}  // namespace vmscope::analysis
