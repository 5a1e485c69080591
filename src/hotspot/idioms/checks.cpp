// Checks are known by what happens when they fail: a trap with its reason, a stub that throws, or the throw
// of an exception that was made in advance.
#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

/// Empty if unknown.
std::string trap_reason(const DecodedCode& code, Index call) {
  // The request is ~(reason << 3 | action). One that is not negative names a class that is not loaded.
  constexpr int kActionBits = 3;
  constexpr uint32_t kReasonMask = 31;
  constexpr int kMostSteps = 256;
  Index at = call;
  for (int i = 0; i < kMostSteps && at != kNone && !code[at].writes(machine::kRsi); ++i)
    at = code.graph().dominator(at);
  const Operand* request = code[at].immediate();
  if (code[at].kind != Op::kMove || !code[at].writes(machine::kRsi) || request == nullptr) return {};
  if (static_cast<int32_t>(request->value) >= 0) return "unloaded";
  const uint32_t reason = (~static_cast<uint32_t>(request->value) >> kActionBits) & kReasonMask;
  const auto& reasons = code.setup().trap_reasons;
  return reason < reasons.size() ? reasons[reason] : "";
}

Kind check_for_reason(std::string_view reason) {
  constexpr std::pair<std::string_view, Kind> kStarts[] = {
      {"null_check", Kind::kNullCheck},       {"speculate_null_check", Kind::kNullCheck},
      {"range_check", Kind::kRangeCheck},     {"class_check", Kind::kTypeCheck},
      {"array_check", Kind::kTypeCheck},      {"speculate_class_check", Kind::kTypeCheck},
      {"bimorphic", Kind::kTypeCheck},        {"div0_check", Kind::kZeroCheck},
      {"predicate", Kind::kLoopCheck},        {"profile_predicate", Kind::kLoopCheck},
      {"loop_limit_check", Kind::kLoopCheck}, {"auto_vectorization_check", Kind::kLoopCheck}};
  for (const auto& [start, kind] : kStarts) {
    if (reason.starts_with(start)) return kind;
  }
  return Kind::kNone;
}

Kind check_for_routine(Routine routine) {
  switch (routine) {
    case Routine::kThrowNull:
      return Kind::kNullCheck;
    case Routine::kThrowRange:
      return Kind::kRangeCheck;
    case Routine::kThrowType:
      return Kind::kTypeCheck;
    case Routine::kThrowZero:
      return Kind::kZeroCheck;
    case Routine::kFailedPredicate:
      return Kind::kLoopCheck;
    default:
      return Kind::kNone;
  }
}

/// Where a check has failed often, C2 throws one shared exception in place of the trap.
Kind check_for_exception(const DecodedCode::Mark* object) {
  constexpr std::pair<std::string_view, Kind> kNames[] = {
      {"a java.lang.NullPointerException", Kind::kNullCheck},
      {"a java.lang.ArrayIndexOutOfBoundsException", Kind::kRangeCheck},
      {"a java.lang.ClassCastException", Kind::kTypeCheck},
      {"a java.lang.ArrayStoreException", Kind::kTypeCheck},
      {"a java.lang.ArithmeticException", Kind::kZeroCheck}};
  for (const auto& [name, kind] : kNames) {
    if (object != nullptr && object->name == name) return kind;
  }
  return Kind::kNone;
}

void label_failure(const DecodedCode& code, Labeller& labels, Index call) {
  const Routine routine = code.routine(call);
  Role role{Kind::kUncommonTrap};
  Kind check = check_for_routine(routine);
  if (routine == Routine::kUncommonTrap) {
    role.trap_reason = trap_reason(code, call);
    check = check_for_reason(role.trap_reason);
  } else if (routine != Routine::kDeoptimize && routine != Routine::kFailedPredicate) {
    role.kind = Kind::kException;
  }
  const Approach approach = approach_to(code, call);
  labels.set(approach.steps, role);
  for (const Index guard : approach.guards) {
    labels.set_failure(guard, call);
    if (check != Kind::kNone) labels.set_test(guard, check);
  }
}

}  // namespace

void label_checks(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (code.has_mark(at, MarkKind::kNullCheck)) labels.set(at, Kind::kImplicitNullCheck);
  }
  for (Index at = 0; at < code.size(); ++at) {
    const Routine routine = code.routine(at);
    if (!returns(routine) && routine != Routine::kUnwind && routine != Routine::kHalt)
      label_failure(code, labels, at);
    const Kind check =
        code.has_mark(at, MarkKind::kObject) ? check_for_exception(code.reference(at)) : Kind::kNone;
    if (check == Kind::kNone) continue;
    labels.set(at, Kind::kException);
    for (const Index guard : approach_to(code, at).guards) labels.set_test(guard, check);
  }
}

}  // namespace vmscope::hotspot::idioms
