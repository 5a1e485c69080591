#include "hotspot/idioms/labeller.h"

#include <algorithm>

namespace vmscope::hotspot::idioms {
namespace {

/// It neither decides anything nor changes the heap.
bool only_moves_values(const Operation& operation) {
  const Operand* memory = operation.memory();
  const bool stores = memory != nullptr && memory->is_written && memory->reg != machine::kSp;
  return !stores && (operation.flow == Flow::kNext || operation.flow == Flow::kJump);
}

}  // namespace

void Labeller::set(Index at, const Role& role) {
  if (at < code_.size() && !roles_.by_instruction[at]) roles_.by_instruction[at] = role;
}

void Labeller::set(std::span<const Index> all, const Role& role) {
  for (const Index at : all) set(at, role);
}

void Labeller::set_range(Index begin, Index end, Kind kind) {
  for (Index at = begin; at < std::min(end, code_.size()); ++at) set(at, kind);
}

void Labeller::set_test(Index branch, Kind kind) {
  set(branch, kind);
  const Index test = code_.inputs(branch).flags;
  if (code_[test].kind == Op::kCompare || code_[test].kind == Op::kTest) set(test, kind);
}

void Labeller::set_with_inputs(Index at, Kind kind, const std::function<bool(Index)>& belongs) {
  constexpr size_t kMostSteps = 24;
  std::vector<Index> found = {at};
  for (size_t i = 0; i < std::min(found.size(), kMostSteps); ++i) {
    if (found[i] == kNone || !belongs(found[i])) continue;
    set(found[i], kind);
    const auto& inputs = code_.inputs(found[i]);
    for (const auto& definitions : {inputs.reg, inputs.index}) {
      for (const Index definition : definitions) {
        if (std::ranges::find(found, definition) == found.end()) found.push_back(definition);
      }
    }
  }
}

Approach approach_to(const DecodedCode& code, Index call) {
  Approach approach{.steps = {call}};
  // Each step has one successor, so none is found twice.
  for (size_t i = 0; i < approach.steps.size(); ++i) {
    for (const Index before : code.graph().predecessors(approach.steps[i])) {
      if (code[before].flow == Flow::kBranch) approach.guards.push_back(before);
      if (only_moves_values(code[before]) && code.graph().successors(before).size() == 1)
        approach.steps.push_back(before);
    }
  }
  return approach;
}

std::span<const Index> way_back(const DecodedCode& code, Index call) {
  constexpr size_t kLongest = 64;
  const auto after = code.graph().dominated_by(call).subspan(1);
  const bool is_plain = after.size() <= kLongest &&
                        std::ranges::all_of(after, [&](Index at) { return only_moves_values(code[at]); });
  return is_plain ? after : std::span<const Index>();
}

std::span<const Index> arm(const DecodedCode& code, Index branch, Index head) {
  constexpr size_t kLongest = 256;  // A barrier's stub may save and restore every register.
  const auto& graph = code.graph();
  if (graph.only_predecessor(head) != branch || graph.dominated_by(head).size() > kLongest) return {};
  return graph.dominated_by(head);
}

const Operand* thread_field(const Operation& operation) {
  const Operand* memory = operation.memory();
  return memory != nullptr && memory->is_at(kThread) ? memory : nullptr;
}

}  // namespace vmscope::hotspot::idioms
