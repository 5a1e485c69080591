#pragma once

#include "analysis/compiled_calls.h"

namespace vmscope::analysis {

/// Why a call was not inlined. All but kObserved are inferred.
struct InlineReason {
  enum class Kind : uint8_t {
    kUnknown,
    kObserved,  ///< The JIT logged `message`.
    kNative,
    kMegamorphic,  ///< `value` callees were sampled.
    kTooBig,       ///< `value` bytes of bytecode, against `limit`.
    kRecursive,
    kTooDeep,      ///< At depth `value`, against `limit`.
    kCompiledBig,  ///< The callee had `value` bytes of machine code, against `limit`.
    kBigIfNotHot,  ///< As kTooBig, against the limit for calls that are not frequent.
  };

  Kind kind{};
  uint32_t value = 0;
  uint32_t limit = 0;
  std::string message;
};

class InlineReasons {
 public:
  explicit InlineReasons(const CodeIndex& index);

  InlineReason explain(const CompiledCall& call) const;

 private:
  template <typename Visit>
  void for_each_host(const CompiledCall& call, Visit visit) const;
  std::optional<std::string> logged_message(const CompiledCall& call) const;
  bool is_megamorphic(const CompiledCall& call) const;
  std::optional<model::JavaMethodId> overload_of(const CompiledCall::Callee& callee) const;
  uint32_t compiled_size_before(const CompiledCall& call, model::JavaMethodId callee) const;

  const CodeIndex& index_;
  const model::CodeMap& code_;
  const model::Frames& frames_;
  boost::unordered_flat_map<model::FunctionId, std::vector<model::JavaMethodId>> overloads_;
  boost::unordered_flat_map<model::FunctionId, std::vector<model::CompilationId>> compilations_;  // By cost.
  boost::unordered_flat_map<uint32_t, std::vector<const model::InlineDecision*>>
      decisions_;  // By compile id.
};

}  // namespace vmscope::analysis
