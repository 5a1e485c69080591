// Tests of an object's class: casts, `instanceof`, array stores, and the guards of inlined virtual calls.
#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

bool reads_header_class(const DecodedCode& code, Index at) {
  const Operand* memory = code[at].memory();
  if (memory == nullptr || memory->reg == machine::kSp || memory->reg == kThread) return false;
  // r12 is the heap's base, where references are compressed.
  if (memory->index != machine::kNoSlot && memory->reg != machine::kR12) return false;
  if (code.setup().compact_headers) return memory->value == 0 || memory->value == 4;
  return memory->value == 8 && memory->bits == (code.setup().compressed_classes ? 32 : 64);
}

bool label_class_chain(const DecodedCode& code, Labeller& labels, Index at, Kind kind, int steps_left) {
  const Op op = code[at].kind;
  const bool can_be_step = op == Op::kMove || op == Op::kLea || op == Op::kAdd || op == Op::kShiftLeft ||
                           op == Op::kShiftRight || op == Op::kCompare;
  if (!can_be_step || steps_left == 0) return false;
  const bool is_start = reads_header_class(code, at);
  bool found = is_start;
  const auto& inputs = code.inputs(at);
  for (size_t i = 0; i < 2 && !is_start; ++i) {
    for (const Index input : {inputs.reg[i], inputs.index[i]})
      found = label_class_chain(code, labels, input, kind, steps_left - 1) || found;
  }
  if (!found) return false;
  labels.set(at, kind);
  for (const Index input : inputs.reg) {
    // The base of compressed classes.
    if (input + 1 == at && code[input].kind == Op::kMove && code[input].immediate() != nullptr)
      labels.set(input, kind);
  }
  return true;
}

/// Labels the load of a constant class that `compare` has as an operand. False if it has none.
bool label_constant_class(const DecodedCode& code, Labeller& labels, Index compare) {
  if (code.has_mark(compare, MarkKind::kClass)) return true;
  for (size_t i = 0; i < 2; ++i) {
    const Index load = code.maker(code.inputs(compare).reg[i]);
    if (!code[compare].operands[i].is_register() || !code.has_mark(load, MarkKind::kClass)) continue;
    labels.set(load, Kind::kTypeCheck);
    return true;
  }
  return false;
}

/// C1 passes both classes on the stack, and tests the answer that it pops.
void label_subtype_call(const DecodedCode& code, Labeller& labels, Index call) {
  Index first = call;
  Index last = call;
  while (code[first - 1].kind == Op::kPush) --first;
  while (code[last + 1].kind == Op::kPop) ++last;
  if (last != call && code[last + 1].kind == Op::kCompare) ++last;
  labels.set_range(first, last + 1, Kind::kTypeCheck);
}

}  // namespace

void label_class_loads(const DecodedCode& code, Labeller& labels, Index compare) {
  constexpr int kLongestChain = 8;
  label_class_chain(code, labels, compare, labels[compare], kLongestChain);
}

void label_type_checks(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (code.routine(at) == Routine::kSubtypeCheck) label_subtype_call(code, labels, at);
    if (code[at].kind == Op::kScan) labels.set(at, Kind::kTypeCheck);  // Of the secondary superclasses.
    if (code[at].kind != Op::kCompare) continue;
    if (label_constant_class(code, labels, at)) labels.set(at, Kind::kTypeCheck);
    if (labels[at] == Kind::kTypeCheck) label_class_loads(code, labels, at);
  }
  for (Index at = 0; at < code.size(); ++at) {
    if (code[at].flow == Flow::kBranch && labels[code.inputs(at).flags] == Kind::kTypeCheck)
      labels.set(at, Kind::kTypeCheck);
  }
}

}  // namespace vmscope::hotspot::idioms
