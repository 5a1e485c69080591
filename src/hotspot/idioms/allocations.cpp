// An object is allocated by moving the top of the thread's own buffer, unless that passes the buffer's end.
#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

bool touches(const DecodedCode& code, Index at, uint32_t thread_offset) {
  const Operand* field = thread_field(code[at]);
  return field != nullptr && field->value == thread_offset;
}

bool tests_buffer_end(const DecodedCode& code, Index branch) {
  const Index compare = code.inputs(branch).flags;
  const uint32_t end = code.setup().tlab_end_offset;
  return code[compare].kind == Op::kCompare &&
         (touches(code, compare, end) || touches(code, code.inputs(compare).reg[1], end));
}

/// The steps from the load of the old top to the new one.
void label_new_top(const DecodedCode& code, Labeller& labels, Index at, int steps_left) {
  if (at == kNone || steps_left == 0 || labels[at] != Kind::kNone) return;
  labels.set(at, Kind::kAllocation);
  if (thread_field(code[at]) != nullptr) return;
  label_new_top(code, labels, code.inputs(at).reg[code[at].kind == Op::kAdd ? 0 : 1], steps_left - 1);
}

void label_paths(const DecodedCode& code, Labeller& labels, Index call) {
  labels.set(call, Kind::kSlowAllocation);
  const Approach approach = approach_to(code, call);
  // Without a fast path, the branches before the call are the program's own.
  const auto is_end_test = [&](Index guard) { return tests_buffer_end(code, guard); };
  if (std::ranges::none_of(approach.guards, is_end_test)) return;
  labels.set(approach.steps, {Kind::kSlowAllocation});
  labels.set(way_back(code, call), {Kind::kSlowAllocation});
  for (const Index guard : approach.guards) {
    constexpr int kLongestSum = 3;
    if (is_end_test(guard))
      label_new_top(code, labels, code.inputs(code.inputs(guard).flags).reg[0], kLongestSum);
    labels.set_test(guard, Kind::kAllocation);
    // Until it meets the slow path again, the fast one writes the header and clears the rest.
    for (const Index head : code.graph().successors(guard)) {
      const auto steps = arm(code, guard, head);
      const auto leaves = [&](Index at) {
        return code[at].flow == Flow::kCall || code[at].flow == Flow::kReturn;
      };
      if (std::ranges::none_of(steps, leaves)) labels.set(steps, {Kind::kAllocation});
    }
  }
}

/// C2 may clear a new array, or what a copy has left of it, after the two paths have met. It does so with a
/// zero in rax or a vector register, the address in rdi and a count of words in rcx.
void label_clearing(const DecodedCode& code, Labeller& labels, Index zeroing) {
  const auto& operands = code[zeroing].operands;
  const machine::Slot zero = operands[0].reg;
  if (!code[zeroing].clears_register || (zero != machine::kRax && !operands[0].is_vector())) return;
  bool stores = false;
  bool counts_words = false;
  Index end = zeroing;
  for (Index at = zeroing + 1; at < code.size(); ++at) {
    const auto& [target, source, unused] = code[at].operands;
    const bool is_store =
        target.is_memory() && target.reg == machine::kRdi && source.is_register() && source.reg == zero;
    const bool is_step = (code[at].kind == Op::kAdd || code[at].kind == Op::kCompare) &&
                         target.is_register() && target.bits == 64 &&
                         (target.reg == machine::kRcx || target.reg == machine::kRdi);
    if (!is_store && !is_step && code.target(at) == kNone) break;
    stores = stores || is_store;
    counts_words = counts_words || (is_step && target.reg == machine::kRcx);
    if (code.target(at) > zeroing && code.target(at) < at) end = at + 1;
  }
  if (stores && counts_words) labels.set_range(zeroing, end, Kind::kAllocation);
}

}  // namespace

void label_allocations(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (code.routine(at) == Routine::kAllocate) label_paths(code, labels, at);
    label_clearing(code, labels, at);
  }
  const model::JitSetup& setup = code.setup();
  if (setup.tlab_top_offset == 0) return;
  for (Index at = 0; at < code.size(); ++at) {
    if (touches(code, at, setup.tlab_top_offset) || touches(code, at, setup.tlab_end_offset))
      labels.set(at, Kind::kAllocation);
  }
}

}  // namespace vmscope::hotspot::idioms
