// Building and removing the frame, and the barrier at a method's entry.
#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

using machine::kFp;
using machine::kSp;

bool moves_stack_pointer(const Operation& operation, bool down) {
  const auto& [target, amount, unused] = operation.operands;
  return operation.kind == Op::kAdd && target.is_register() && target.reg == kSp && amount.is_immediate() &&
         (amount.value < 0) == down;
}

bool builds_frame(const Operation& operation, uint32_t frame_size) {
  const auto& [target, source, unused] = operation.operands;
  if (operation.kind == Op::kPush) return target.is_register() && target.reg == kFp;
  if (operation.kind != Op::kMove) return moves_stack_pointer(operation, true);
  const bool bangs_stack = target.is_at(kSp) && target.value < 0;
  const bool saves_fp = target.is_at(kSp) && source.is_register() && source.reg == kFp &&
                        target.value + 2 * machine::kWordSize == frame_size;
  const bool sets_fp = operation.writes(kFp) && source.is_register() && source.reg == kSp;
  return bangs_stack || saves_fp || sets_fp;
}

/// Compares a field of the thread with an immediate that the collector patches, and else calls a stub.
void label_entry_barrier(const DecodedCode& code, Labeller& labels, Index test) {
  const Index branch = test + 1;
  if (code[test].kind != Op::kCompare || thread_field(code[test]) == nullptr ||
      code[branch].flow != Flow::kBranch) {
    return;
  }
  for (const Index head : code.graph().successors(branch)) {
    const auto stub = arm(code, branch, head);
    if (stub.empty() || stub.size() > 2 || code.routine(head) == Routine::kNone) continue;
    labels.set_test(branch, Kind::kEntryBarrier);
    labels.set(stub, {Kind::kEntryBarrier});
  }
}

void label_set_up(const DecodedCode& code, Labeller& labels, Index entry) {
  const model::MachineCode& layout = code.machine_code();
  Index at = entry;
  // A static method may first see to it that its class is initialised.
  if (code.has_mark(at, MarkKind::kClass) && code[at + 1].kind == Op::kCompare) {
    constexpr Index kLongestTest = 8;
    while (at - entry < kLongestTest && !builds_frame(code[at], layout.frame_size)) ++at;
  }
  while (builds_frame(code[at], layout.frame_size) || labels[at] == Kind::kPadding ||
         labels[at] == Kind::kRetiredEntry) {
    ++at;
  }
  labels.set_range(entry, at, Kind::kFrameSetUp);
  label_entry_barrier(code, labels, at);
}

void label_tear_down(const DecodedCode& code, Labeller& labels, Index pop) {
  Index first = moves_stack_pointer(code[pop - 1], false) ? pop - 1 : pop;
  if (code[first - 1].kind == Op::kZeroUpper) --first;
  labels.set_range(first, pop + 1, Kind::kFrameTearDown);
}

}  // namespace

void label_frames(const DecodedCode& code, Labeller& labels) {
  const model::MachineCode& layout = code.machine_code();
  label_set_up(code, labels, code.first_from(layout.verified_entry));
  if (code.compilation().osr_bci) label_set_up(code, labels, code.first_from(layout.osr_entry));
  for (Index at = 0; at < code.size(); ++at) {
    const bool pops_frame = code[at].kind == Op::kPop && code[at].writes(kFp) &&
                            code[at + 1].kind != Op::kPop && code[at - 1].kind != Op::kPop;
    if (pops_frame) label_tear_down(code, labels, at);
    if (code[at].flow == Flow::kReturn) labels.set(at, Kind::kFrameTearDown);
    if (code.routine(at) == Routine::kUnwind) labels.set(at, Kind::kException);
  }
}

}  // namespace vmscope::hotspot::idioms
