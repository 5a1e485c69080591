#include "analysis/inline_reasons.h"

#include <algorithm>

namespace vmscope::analysis {
namespace {

using namespace model;
using ReasonKind = InlineReason::Kind;

/// The JIT logs the calls that it inlines too, and no flag sets them apart.
bool tells_of_success(std::string_view message) {
  return message == "inline" || message.starts_with("inline (") || message.starts_with("force inline") ||
         message == "accessor" || message == "intrinsic" || message.starts_with("(intrinsic") ||
         message.starts_with("late inline succeeded");
}

}  // namespace

InlineReasons::InlineReasons(const CodeIndex& index)
    : index_(index), code_(index.code()), frames_(index.profile().frames) {
  for (uint32_t i = 0; i < code_.methods.size(); ++i)
    overloads_[code_.methods[i].function].push_back(JavaMethodId{i});
  for (const CompilationId id : index.by_cost())
    compilations_[code_[code_[id].method()].function].push_back(id);
  for (const InlineDecision& decision : code_.decisions) decisions_[decision.compile_id].push_back(&decision);
}

/// Stacks do not tell which of the host's compilations made the call. The hottest comes first; `visit`
/// returns true to stop.
template <typename Visit>
void InlineReasons::for_each_host(const CompiledCall& call, Visit visit) const {
  const auto found = compilations_.find(call.host);
  if (found == compilations_.end()) return;
  for (const CompilationId id : found->second) {
    if ((code_[id].tier == Compilation::kTopTier) == call.is_top_tier && visit(id)) return;
  }
}

std::optional<std::string> InlineReasons::logged_message(const CompiledCall& call) const {
  const auto callers = overloads_.find(call.caller);
  const std::string_view callee = simple_name(frames_[call.callees[0].function].name);
  const auto is_about_call = [&](const InlineDecision& decision) {
    return decision.caller == frames_[call.caller].name && simple_name(decision.callee) == callee &&
           callers != overloads_.end() && std::ranges::any_of(callers->second, [&](JavaMethodId caller) {
             return decision.bci < code_[caller].bytecode_size &&
                    code_[caller].lines.line_at(static_cast<int32_t>(decision.bci)) == call.line;
           });
  };
  std::optional<std::string> message;
  for_each_host(call, [&](CompilationId id) {
    const auto logged = decisions_.find(code_[id].compile_id);
    if (logged == decisions_.end()) return false;
    for (const InlineDecision* decision : logged->second) {
      if (!tells_of_success(decision->message) && is_about_call(*decision)) message = decision->message;
    }
    return message.has_value();
  });
  return message;
}

/// The machine code, where it is at hand, shows the call as it was at the first sample. It may have met more
/// classes since.
bool InlineReasons::is_megamorphic(const CompiledCall& call) const {
  using Mark = MachineCode::Mark;
  constexpr size_t kMostInlinedReceivers = 2;
  const std::string_view callee = simple_name(frames_[call.callees[0].function].name);
  bool was_found = false;
  bool has_cache = false;
  bool has_stub = false;
  for_each_host(call, [&](CompilationId id) {
    const MachineCode* bytes = index_[id].machine_code;
    if (bytes == nullptr) return false;
    for (const Mark& mark : bytes->marks) {
      if (mark.kind != Mark::Kind::kMegamorphicCall && mark.kind != Mark::Kind::kCachedCall &&
          mark.kind != Mark::Kind::kDirectCall)
        continue;
      const MachineCode::Position* position = bytes->position_of(mark.offset);
      if (position == nullptr || simple_name(position->bytecode) != callee) continue;
      const JavaMethod& caller = code_[code_[id].scopes[position->scope].method];
      if (caller.function != call.caller || caller.lines.line_at(position->bci) != call.line) continue;
      was_found = true;
      has_cache = has_cache || mark.kind == Mark::Kind::kCachedCall;
      has_stub = has_stub || mark.kind == Mark::Kind::kMegamorphicCall;
    }
    return was_found;
  });
  // Many callees alone prove nothing: one line may call several static methods of one name.
  return has_stub || (has_cache && call.callees.size() > kMostInlinedReceivers) ||
         ((has_cache || !was_found) && call.is_dispatched);
}

/// Nothing if methods of different sizes may be meant.
std::optional<JavaMethodId> InlineReasons::overload_of(const CompiledCall::Callee& callee) const {
  const auto candidates = overloads_.find(callee.function);
  if (candidates == overloads_.end()) return std::nullopt;
  std::optional<JavaMethodId> chosen;
  for (const JavaMethodId id : candidates->second) {
    if (callee.line != 0 && !code_[id].lines.has_line(callee.line)) continue;
    if (chosen && code_[*chosen].bytecode_size != code_[id].bytecode_size) return std::nullopt;
    chosen = id;
  }
  return chosen;
}

/// The size of the callee's top-tier code as it was when the host was compiled; 0 if it had none that is
/// known.
uint32_t InlineReasons::compiled_size_before(const CompiledCall& call, JavaMethodId callee) const {
  uint32_t host_id = 0;
  for_each_host(call, [&](CompilationId id) { return (host_id = code_[id].compile_id) != 0; });
  const auto own = compilations_.find(code_[callee].function);
  if (own == compilations_.end()) return 0;
  std::pair<uint32_t, uint32_t> latest;
  for (const CompilationId id : own->second) {
    const Compilation& compiled = code_[id];
    if (compiled.method() != callee || compiled.tier != Compilation::kTopTier || compiled.osr_bci ||
        compiled.compile_id > host_id)
      continue;
    // The JIT leaves out the stubs at the end.
    const MachineCode* bytes = index_[id].machine_code;
    latest = std::max(latest, {compiled.compile_id, bytes != nullptr ? bytes->stubs : compiled.size});
  }
  return latest.second;
}

InlineReason InlineReasons::explain(const CompiledCall& call) const {
  const JitSetup& setup = *code_.setup;
  // Of a megamorphic call, C2 logs only its attempts at the commonest receivers.
  if (call.is_top_tier && is_megamorphic(call))
    return {ReasonKind::kMegamorphic, static_cast<uint32_t>(call.callees.size())};
  if (auto message = logged_message(call))
    return {.kind = ReasonKind::kObserved, .message = std::move(*message)};
  if (call.callees[0].is_native) return {ReasonKind::kNative};
  if (!call.is_top_tier && is_megamorphic(call))
    return {ReasonKind::kMegamorphic, static_cast<uint32_t>(call.callees.size())};

  const auto callee = overload_of(call.callees[0]);
  const uint32_t size = callee ? code_[*callee].bytecode_size : 0;
  const uint32_t limit = call.is_top_tier ? setup.freq_inline_size : setup.c1_max_inline_size;
  if (size > limit) return {ReasonKind::kTooBig, size, limit};
  if (call.is_recursive) return {ReasonKind::kRecursive};
  if (!call.is_top_tier) return {};
  if (call.depth > setup.max_inline_level) return {ReasonKind::kTooDeep, call.depth, setup.max_inline_level};
  if (const uint32_t bytes = callee ? compiled_size_before(call, *callee) : 0;
      bytes > setup.inline_small_code)
    return {ReasonKind::kCompiledBig, bytes, setup.inline_small_code};
  if (size > setup.max_inline_size) return {ReasonKind::kBigIfNotHot, size, setup.max_inline_size};
  return {};
}

}  // namespace vmscope::analysis
