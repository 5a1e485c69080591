// What the collectors add to the loads and stores of references.
#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

constexpr Kind kBarrier = Kind::kGcBarrier;

/// Labels the side of `branch` that ends up calling the collector, and the branch. False if there is none.
bool label_slow_side(const DecodedCode& code, Labeller& labels, Index branch) {
  for (const Index head : code.graph().successors(branch)) {
    const auto steps = arm(code, branch, head);
    bool calls_collector = false;
    bool does_more = false;
    for (const Index at : steps) {
      // In a libjvm without symbols the collector's functions have no names.
      const bool is_collector =
          code.routine(at) == Routine::kGcBarrier || code.routine(at) == Routine::kOther;
      calls_collector = calls_collector || is_collector;
      does_more =
          does_more || code[at].flow == Flow::kReturn || (code[at].flow == Flow::kCall && !is_collector);
    }
    if (!calls_collector || does_more) continue;
    labels.set(steps, {kBarrier});
    labels.set(branch, kBarrier);
    return true;
  }
  return false;
}

/// G1's test of whether it is marking, Shenandoah's of its state, and non-generational ZGC's of bad colours.
void label_thread_test(const DecodedCode& code, Labeller& labels, Index branch) {
  constexpr size_t kLongestTest = 3;
  std::vector<Index> steps = {code.inputs(branch).flags};
  while (thread_field(code[steps.back()]) == nullptr) {
    if (steps.size() == kLongestTest || code[steps.back()].memory() != nullptr) return;
    steps.push_back(code.inputs(steps.back()).reg[0]);
  }
  if (label_slow_side(code, labels, branch)) labels.set(steps, {kBarrier});
}

/// A copy that is made only to be taken apart by the next step.
void label_copies(const DecodedCode& code, Labeller& labels, Index step) {
  const Index copy = code.inputs(step).reg[0];
  const Operation& operation = code[copy];
  if (operation.kind == Op::kLea || (operation.kind == Op::kMove && operation.operands[1].is_general()))
    labels.set(copy, kBarrier);
}

/// G1's test of whether a stored reference leaves its region: `(field ^ value) >> region_bits`.
void label_region_test(const DecodedCode& code, Labeller& labels, Index branch) {
  const Index test = code.inputs(branch).flags;
  const Index shift = code[test].kind == Op::kShiftRight ? test : code.inputs(test).reg[0];
  const Index difference = code.maker(code.inputs(shift).reg[0]);
  if (code[shift].kind != Op::kShiftRight || code[difference].kind != Op::kXor) return;
  const auto touches_cards = [&](Index head) {
    return std::ranges::any_of(arm(code, branch, head), [&](Index at) {
      return code.routine(at) == Routine::kGcBarrier || code.has_mark(at, MarkKind::kCardTable) ||
             thread_field(code[at]) != nullptr;
    });
  };
  if (std::ranges::none_of(code.graph().successors(branch), touches_cards)) return;
  if (!label_slow_side(code, labels, branch)) return;
  labels.set(std::array{test, shift, difference}, {kBarrier});
  label_copies(code, labels, shift);
  label_copies(code, labels, difference);
}

/// An access to `card_table[address >> card_bits]`.
void label_card(const DecodedCode& code, Labeller& labels, Index at) {
  const Operand& card = code[at].operands[0];
  if (!card.is_memory() || card.bits != 8) return;
  Index sum = kNone;
  std::array parts = {code.inputs(at).reg[0], code.inputs(at).index[0]};
  if (card.index == machine::kNoSlot && code[parts[0]].kind == Op::kAdd) {
    sum = parts[0];
    parts = {code.inputs(sum).reg[0], code.inputs(sum).reg[1]};
  }
  if (code[code.maker(parts[0])].kind != Op::kShiftRight) std::swap(parts[0], parts[1]);
  const Index shift = code.maker(parts[0]);
  const Index table = code.maker(parts[1]);
  // C2 may keep the table's address in a register all through a loop, or on the stack.
  const Operand* amount = code[shift].immediate();
  const bool is_known = code.has_mark(table, MarkKind::kCardTable) || code.has_mark(at, MarkKind::kCardTable);
  const bool is_usual = code[shift].operands[0].bits == 64 && amount != nullptr && amount->value == 9 &&
                        card.value == 0 && card.scale <= 1 && code.setup().collector != "ZGC";
  if (code[shift].kind != Op::kShiftRight || !(is_known || is_usual)) return;
  labels.set(std::array{at, sum, shift}, {kBarrier});
  label_copies(code, labels, shift);
  if (code[at].kind == Op::kCompare && code[at + 1].flow == Flow::kBranch) {
    labels.set(at + 1, kBarrier);
    label_slow_side(code, labels, at + 1);
  }
}

/// Generational ZGC: the JVM lists each instruction that holds a colour.
void label_coloured(const DecodedCode& code, Labeller& labels, Index at) {
  labels.set(at, kBarrier);
  if (code[at].kind == Op::kShiftLeft) label_copies(code, labels, at);
  const Index next = code[at + 1].kind == Op::kNop ? at + 2 : at + 1;
  if (code[next].flow == Flow::kBranch) label_slow_side(code, labels, next);
}

}  // namespace

void label_barriers(const DecodedCode& code, Labeller& labels) {
  const std::string& collector = code.setup().collector;
  const bool is_concurrent = collector == "G1" || collector == "ZGC" || collector == "Shenandoah";
  for (Index at = 0; at < code.size(); ++at) {
    if (code.has_mark(at, MarkKind::kBarrier)) label_coloured(code, labels, at);
    if (code[at].flow != Flow::kBranch || labels[at] != Kind::kNone) continue;
    if (is_concurrent) label_thread_test(code, labels, at);
    if (collector == "G1") label_region_test(code, labels, at);
  }
  for (Index at = 0; at < code.size(); ++at) {
    label_card(code, labels, at);
    if (code.has_mark(at, MarkKind::kCardTable) || code.routine(at) == Routine::kGcBarrier)
      labels.set(at, kBarrier);
  }
}

}  // namespace vmscope::hotspot::idioms
