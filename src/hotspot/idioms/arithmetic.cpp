// The program's own work, where its cost is worth pointing out: vector instructions and divisions.
#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

using Packing = Operation::Packing;

bool is_vector(const DecodedCode& code, const Labeller& labels, Index at) {
  const Operation& operation = code[at];
  if (operation.packing != Packing::kEither) return operation.packing == Packing::kPacked;
  // A 128-bit constant may be the mask for a scalar's sign.
  const Operand* memory = operation.memory();
  if (memory != nullptr && memory->bits == 128 && operation.kind == Op::kMove) return true;
  const auto& operands = operation.operands;
  if (operation.clears_register) return false;
  if (operation.kind == Op::kMove && !operands[0].is_memory()) return false;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_vector() && labels[code.inputs(at).reg[i]] == Kind::kVector) return true;
  }
  return false;
}

/// Dividing the least integer by -1 would fault, so a test for that case branches around the division.
void label_division(const DecodedCode& code, Labeller& labels, Index divide) {
  labels.set(divide, Kind::kDivision);
  if (code[divide - 1].kind != Op::kSignExtend) return;
  labels.set(divide - 1, Kind::kDivision);
  constexpr Index kTestSize = 6;  // cmp, jne, xor, cmp, je, cdq
  const Index test = divide - kTestSize;
  if (code[test].kind != Op::kCompare || code.target(test + 1) != divide - 1 ||
      code.target(divide - 2) != divide + 1) {
    return;
  }
  labels.set_range(test, divide, Kind::kDivision);
  if (code.inputs(test).reg[1] == test - 1) labels.set(test - 1, Kind::kDivision);  // The least long.
}

}  // namespace

void label_arithmetic(const DecodedCode& code, Labeller& labels) {
  for (const Index at : code.graph().in_dominator_order()) {
    if (code[at].kind == Op::kDivide || code.routine(at) == Routine::kDivide)
      label_division(code, labels, at);
    if (is_vector(code, labels, at)) labels.set(at, Role{Kind::kVector, code[at].vector_bits});
  }
}

}  // namespace vmscope::hotspot::idioms
