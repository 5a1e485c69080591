// Values that are put aside, on the stack or in a vector register, because the general registers have run out
// or a call would destroy them.
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

/// Beyond the frame lie the caller's arguments.
bool is_in_frame(const DecodedCode& code, const Operand& operand) {
  return operand.is_at(machine::kSp) && operand.value >= 0 && operand.value < code.machine_code().frame_size;
}

void label_stack_spills(const DecodedCode& code, Labeller& labels) {
  // A slot that is never read may hold an argument for a callee.
  boost::unordered_flat_set<int64_t> read;
  for (Index at = 0; at < code.size(); ++at) {
    const Operand* memory = code[at].memory();
    if (memory != nullptr && memory->is_read && is_in_frame(code, *memory)) read.insert(memory->value);
  }
  for (Index at = 0; at < code.size(); ++at) {
    const auto& [target, source, unused] = code[at].operands;
    // From one slot to another, with no register to spare.
    if (code[at].kind == Op::kPush && is_in_frame(code, target) && code[at + 1].kind == Op::kPop)
      labels.set_range(at, at + 2, Kind::kSpill);
    if (code[at].kind != Op::kMove) continue;
    if (is_in_frame(code, source)) labels.set(at, Kind::kReload);
    if (is_in_frame(code, target) && source.is_register() && read.contains(target.value))
      labels.set(at, Kind::kSpill);
  }
}

/// The instructions whose value of `slot` may arrive at `at`. Nothing if they are not all nearby.
std::vector<Index> definitions_of(const DecodedCode& code, Index at, machine::Slot slot) {
  constexpr size_t kFarthest = 400;
  std::vector<Index> found;
  boost::unordered_flat_set<Index> seen;
  std::vector<Index> pending = {at};
  while (!pending.empty()) {
    const auto predecessors = code.graph().predecessors(pending.back());
    pending.pop_back();
    if (predecessors.empty() || seen.size() > kFarthest) return {};
    for (const Index before : predecessors) {
      if (seen.insert(before).second) (code[before].writes(slot) ? found : pending).push_back(before);
    }
  }
  return found;
}

/// Only a value that comes back unchanged was spilled: others are on their way to arithmetic.
void label_register_spills(const DecodedCode& code, Labeller& labels) {
  const auto puts_aside = [&](Index at) {
    return code[at].kind == Op::kMove && code[at].operands[1].is_general();
  };
  for (Index at = 0; at < code.size(); ++at) {
    const auto& [target, source, unused] = code[at].operands;
    if (code[at].kind != Op::kMove || !target.is_general() || !source.is_vector()) continue;
    const Index only = code.inputs(at).reg[1];
    const std::vector<Index> spills =
        only != kNone ? std::vector{only} : definitions_of(code, at, source.reg);
    if (spills.empty() || !std::ranges::all_of(spills, puts_aside)) continue;
    labels.set(spills, {Kind::kSpill});
    labels.set(at, Kind::kReload);
  }
}

}  // namespace

void label_spills(const DecodedCode& code, Labeller& labels) {
  if (code.compilation().tier == 0) return;  // A wrapper's frame holds the arguments of its native method.
  label_stack_spills(code, labels);
  label_register_spills(code, labels);
}

}  // namespace vmscope::hotspot::idioms
