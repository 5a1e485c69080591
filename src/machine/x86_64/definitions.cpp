#include "machine/x86_64/definitions.h"

#include <bit>
#include <set>

namespace vmscope::machine {
namespace {

using Node = FlowGraph::Node;
using SlotNodes = std::array<Node, kSlotCount>;
constexpr Node kNone = FlowGraph::kNone;

Definitions::Inputs inputs_of(const Operation& operation, const SlotNodes& state) {
  Definitions::Inputs inputs{.flags = state[kFlagsSlot]};
  for (size_t i = 0; i < operation.operands.size(); ++i) {
    const Operand& operand = operation.operands[i];
    inputs.reg[i] = operand.is_memory() || operand.is_read ? state[operand.reg] : kNone;
    inputs.index[i] = state[operand.index];
  }
  return inputs;
}

void apply(const Operation& operation, Node node, SlotNodes& state) {
  // Code reads no register after a call but the result and those that the callee keeps.
  constexpr uint64_t kResults = mask_of(kRax) | uint64_t{1} << kFirstVectorSlot | uint64_t{1} << kFlagsSlot;
  const uint64_t written = operation.flow == Operation::Flow::kCall ? kResults : operation.written;
  for (uint64_t rest = written; rest != 0; rest &= rest - 1) state[std::countr_zero(rest)] = node;
}

/// Whether `known` has changed.
bool merge(std::optional<SlotNodes>& known, const SlotNodes& arriving) {
  const std::optional<SlotNodes> before = known;
  if (!known) known = arriving;
  for (size_t slot = 0; slot < kSlotCount; ++slot) {
    if ((*known)[slot] != arriving[slot]) (*known)[slot] = kNone;
  }
  return known != before;
}

}  // namespace

Definitions::Definitions(std::span<const Operation> operations, const FlowGraph& graph)
    : inputs_(operations.size()) {
  SlotNodes unknown;
  unknown.fill(kNone);
  // A state is kept only where a run of instructions begins that has no other way in.
  std::vector<std::optional<SlotNodes>> at_start;
  std::vector<uint32_t> run_at(operations.size(), kNone);
  std::set<Node> pending;
  for (Node node = 0; node < operations.size(); ++node) {
    const bool is_entry = graph.dominator(node) == kNone;
    if (!is_entry && graph.only_predecessor(node) == node - 1) continue;
    run_at[node] = static_cast<uint32_t>(at_start.size());
    at_start.push_back(is_entry ? std::optional(unknown) : std::nullopt);
    if (is_entry) pending.insert(node);
  }

  while (!pending.empty()) {
    Node node = pending.extract(pending.begin()).value();
    SlotNodes state = *at_start[run_at[node]];
    do {
      inputs_[node] = inputs_of(operations[node], state);
      apply(operations[node], node, state);
      for (const Node next : graph.successors(node)) {
        if (run_at[next] != kNone && merge(at_start[run_at[next]], state)) pending.insert(next);
      }
    } while (++node < operations.size() && run_at[node] == kNone);
  }
}

}  // namespace vmscope::machine
