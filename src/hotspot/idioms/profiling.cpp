// The counters with which C1's code at tiers 2 and 3 tells C2 what to expect.
#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

constexpr Kind kProfiling = Kind::kProfiling;

/// The test of a count against its limit, and the stub that asks for the next tier.
void label_overflow(const DecodedCode& code, Labeller& labels, Index call) {
  const Approach approach = approach_to(code, call);
  if (approach.guards.empty()) return labels.set(call, kProfiling);
  labels.set(approach.steps, {kProfiling});
  labels.set(way_back(code, call), {kProfiling});
  for (const Index guard : approach.guards) {
    labels.set(guard, kProfiling);
    labels.set_with_inputs(code.inputs(guard).flags, kProfiling, [&](Index at) { return at < guard; });
  }
}

/// Whether it works on a profile's address or on a count.
bool continues_profiling(const DecodedCode& code, const Labeller& labels, Index at) {
  const auto& inputs = code.inputs(at);
  if (code[at].flow == Flow::kBranch) return labels[inputs.flags] == kProfiling;
  return std::ranges::any_of(inputs.reg, [&](Index input) { return labels[input] == kProfiling; });
}

/// For a branch or a switch, the code between the load of the profile's address and its use as a base works
/// out which counter goes up.
void label_choice_of_counter(const DecodedCode& code, Labeller& labels, Index at) {
  const Index profile = code.inputs(at).reg[1];
  const Operand& counter = code[at].operands[1];
  if (counter.is_memory() && counter.index != machine::kNoSlot && code.has_mark(profile, MarkKind::kProfile))
    labels.set_range(profile, at, kProfiling);
}

/// A type profile is a few rows, each a comparison with a class and then a count and a jump to the end.
void label_type_row(const DecodedCode& code, Labeller& labels, Index at) {
  if (labels[at] == kProfiling && code[at].kind == Op::kCompare && code[at].memory() != nullptr)
    label_class_loads(code, labels, at);
  if (code[at].flow != Flow::kJump) return;
  Index before = code.graph().only_predecessor(at);
  while (labels[before] == kProfiling && code[before].flow == Flow::kNext && before + 3 > at && before < at)
    before = code.graph().only_predecessor(before);
  if (labels[before] == kProfiling && code[before].flow == Flow::kBranch && code.target(before) == at + 1)
    labels.set(at, kProfiling);
}

}  // namespace

void label_profiling(const DecodedCode& code, Labeller& labels) {
  const uint32_t tier = code.compilation().tier;
  if (tier != 2 && tier != 3) return;
  for (Index at = 0; at < code.size(); ++at) {
    if (code.routine(at) == Routine::kCounterOverflow) label_overflow(code, labels, at);
  }
  for (Index at = 0; at < code.size(); ++at) {
    if (code.has_mark(at, MarkKind::kProfile) || continues_profiling(code, labels, at))
      labels.set(at, kProfiling);
    label_choice_of_counter(code, labels, at);
    label_type_row(code, labels, at);
  }
}

}  // namespace vmscope::hotspot::idioms
