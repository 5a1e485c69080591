#pragma once

#include "analysis/inline_reasons.h"
#include "analysis/method_search.h"

namespace vmscope::analysis {

/// Everything that `vmscope jit` shows of a profile that has the `jit` event.
struct JitReport {
  /// What kind of code the samples fell in. Inlined methods count with their hosts.
  struct Places {
    Cost optimized, baseline, interpreted, stubs, native;
    Cost coarse;    ///< Of the compiled ones: in code that has debug information at safepoints only.
    Cost unmapped;  ///< Of the compiled ones: in code that was freed before it could be read.
  };
  /// A method that one compiler has compiled at least kOftenCompiled times for the same entry.
  struct Recompiled {
    model::JavaMethodId method{};
    uint32_t compilations = 0;
    uint32_t recent = 0;  ///< Within the recording.
    Cost cost;
  };
  struct Deoptimization {
    model::JavaMethodId method{};  ///< Whose bytecode trapped. It may have been inlined.
    uint32_t reason = 0;
    uint32_t count = 0;
    uint32_t recent = 0;  ///< At least this many were within the recording.
    /// The JVM counts the exceptions that the interpreter throws for this reason too, so fewer may be
    /// deoptimisations.
    bool includes_exceptions = false;
  };
  struct Call {
    CompiledCall call;
    InlineReason reason;
  };

  /// A second compilation is common: the first one meets a path that its profile had not seen.
  static constexpr uint32_t kOftenCompiled = 3;

  /// With a method, the lists have only what concerns it. The index must outlive the report.
  JitReport(const CodeIndex& code_index, std::optional<MethodSearch> method);

  const CodeIndex& index;
  std::optional<MethodSearch> search;
  Places places;
  std::vector<Recompiled> recompiled;  ///< The most recent activity first, like the next.
  std::vector<Deoptimization> deoptimizations;
  std::vector<Call> calls;  ///< That were not inlined.
};

}  // namespace vmscope::analysis
