#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/line_table.h"
#include "model/machine_code.h"
#include "os/clock.h"

namespace vmscope::model {

/// One overload of a Function, in one loaded class.
struct JavaMethod {
  FunctionId function{};
  std::string descriptor;  ///< `(ILjava/lang/String;)V`
  uint32_t bytecode_size = 0;
  bool is_native = false;
  LineTable lines;

  bool operator==(const JavaMethod&) const = default;
};

/// One result of the JIT, or the wrapper of a native method.
struct Compilation {
  static constexpr uint32_t kTopTier = 4;

  /// The compiled method, or a call that was inlined into it and has left a trace in the debug information.
  struct Scope {
    JavaMethodId method{};
    uint32_t caller = 0;  ///< An earlier scope. Meaningless for the first, as is `bci`.
    int32_t bci = 0;      ///< Of the call, in the caller's method.

    bool operator==(const Scope&) const = default;
  };

  uint32_t compile_id = 0;  ///< The JVM's number for it.
  uint32_t tier = 0;  ///< 0 for a wrapper, 1 to 3 for C1 (2 and 3 collect a profile), 4 for C2 or Graal.
  std::optional<uint32_t> osr_bci;  ///< Set if it was compiled for a loop that was already running.
  /// Whether its debug information covers all instructions, and not only calls and safepoints.
  bool is_precise = false;
  uint64_t start = 0;
  uint32_t size = 0;
  std::optional<Nanos> created;  ///< Nothing if it is older than the recording.
  std::vector<Scope> scopes;     ///< The first is the compiled method.

  JavaMethodId method() const { return scopes.front().method; }
  bool operator==(const Compilation&) const = default;
};

/// The end of a compilation's use or life, at `time` or, where the JVM gave no notice, some seconds before.
struct CodeEnding {
  enum class Kind : uint8_t {
    kRetired = 0,  ///< No new call enters it: it was replaced or deoptimised.
    kFreed = 1,
  };

  CompilationId compilation{};
  Kind kind{};
  Nanos time{};

  bool operator==(const CodeEnding&) const = default;
};

/// Generated code that is no compiled method. A large one may hold smaller ones.
struct Stub {
  std::string name;
  uint64_t start = 0;
  uint32_t size = 0;
  std::optional<Nanos> created;  ///< Nothing if it is older than the recording.

  bool operator==(const Stub&) const = default;
};

/// Few stubs are ever freed. `time` may be some seconds late.
struct StubEnding {
  uint32_t stub = 0;  ///< An index into CodeMap::stubs.
  Nanos time{};

  bool operator==(const StubEnding&) const = default;
};

/// How often an assumption of the JIT's about one method's bytecode had failed by `time`, in the JVM's whole
/// life. A later row for the same method and reason replaces an earlier one.
struct TrapCount {
  /// The JVM stops counting here.
  static constexpr uint32_t kMost = 255;

  JavaMethodId method{};
  uint32_t reason = 0;  ///< An index into JitSetup::trap_reasons.
  uint32_t count = 0;
  std::optional<Nanos> time;  ///< Nothing for the count at the start of the recording.

  bool operator==(const TrapCount&) const = default;
};

/// What the JIT logged about a call while it compiled a method.
struct InlineDecision {
  uint32_t compile_id = 0;
  std::string caller;  ///< Named as a Function is, like `callee`.
  uint32_t bci = 0;
  std::string callee;
  std::string message;  ///< `hot method too big`

  bool operator==(const InlineDecision&) const = default;
};

/// One part of the code cache, when it was last looked at.
struct CodeHeapUse {
  std::string name;
  uint64_t used = 0;
  uint64_t capacity = 0;

  bool operator==(const CodeHeapUse&) const = default;
};

/// The JVM's settings and layouts that its compiled code depends on.
struct JitSetup {
  std::string collector;  ///< `Serial`, `Parallel`, `CMS`, `G1`, `ZGC`, `Shenandoah` or `Epsilon`
  uint32_t feature_version = 0;
  bool compressed_references = false;
  bool compressed_classes = false;
  bool compact_headers =
      false;  ///< The class is in the upper bits of an object's first word, not at offset 8.
  uint32_t array_length_offset = 0;
  uint32_t tlab_top_offset = 0;  ///< From the thread register, like the next.
  uint32_t tlab_end_offset = 0;

  // The JIT's limits on inlining. Sizes are of bytecode, but for `inline_small_code`.
  uint32_t max_inline_size = 0;
  uint32_t freq_inline_size = 0;
  uint32_t inline_small_code = 0;
  uint32_t max_inline_level = 0;
  uint32_t c1_max_inline_size = 0;

  /// By the JVM's number for each reason of an uncommon trap: `null_check`, `range_check`, `unstable_if`.
  std::vector<std::string> trap_reasons;

  bool operator==(const JitSetup&) const = default;
};

/// What the `jit` event records. Lists only grow, and an id is a position in its list.
struct CodeMap {
  std::optional<JitSetup> setup;  ///< Nothing if the event was not recorded.
  std::vector<CodeHeapUse> heaps;
  /// Compilations that the JVM announced, but freed before they could be read.
  uint64_t missed_compilations = 0;

  std::vector<JavaMethod> methods;
  std::vector<Compilation> compilations;
  std::vector<CodeEnding> endings;
  std::vector<Stub> stubs;
  std::vector<StubEnding> stub_endings;
  /// Of the compilations in which a sample fell, and those that were asked for.
  std::vector<MachineCode> machine_code;
  std::vector<TrapCount> traps;
  std::vector<InlineDecision> decisions;

  const JavaMethod& operator[](JavaMethodId id) const { return methods[index(id)]; }
  const Compilation& operator[](CompilationId id) const { return compilations[index(id)]; }
  bool operator==(const CodeMap&) const = default;
};

}  // namespace vmscope::model
