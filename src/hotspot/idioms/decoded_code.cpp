#include "hotspot/idioms/decoded_code.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace vmscope::hotspot {

using machine::FlowGraph;
using machine::Operation;
using Flow = Operation::Flow;
using Index = DecodedCode::Index;

DecodedCode::DecodedCode(const model::JitSetup& setup, const model::Compilation& compilation,
                         const model::MachineCode& machine_code, const std::vector<uint32_t>& sampled)
    : setup_(setup),
      compilation_(compilation),
      machine_code_(machine_code),
      disassembly_(disassemble(machine_code, compilation.start, sampled)),
      links_(size()) {
  link();
  std::vector<FlowGraph::Edge> edges = direct_edges();
  find_jump_tables(edges);
  graph_ = FlowGraph(size(), edges, entry() < size() ? std::vector{entry()} : std::vector<Index>{});
  definitions_ = machine::Definitions(disassembly_.operations, graph_);
}

const Operation& DecodedCode::operator[](Index at) const {
  static constexpr Operation kNothing{.flow = Flow::kTrap};
  return at < size() ? disassembly_.operations[at] : kNothing;
}

Index DecodedCode::first_from(uint64_t offset) const {
  const auto& offsets = disassembly_.offsets;
  return static_cast<Index>(std::lower_bound(offsets.begin(), offsets.end(), offset) - offsets.begin());
}

Index DecodedCode::entry() const {
  return first_from(compilation_.osr_bci ? machine_code_.osr_entry : machine_code_.verified_entry);
}

Index DecodedCode::at_address(uint64_t address) const {
  const Index at = first_from(address - compilation_.start);
  return at < size() && offset(at) == address - compilation_.start ? at : kNone;
}

bool DecodedCode::is_overwritten(Index at) const {
  return std::ranges::binary_search(disassembly_.overwritten, offset(at));
}

const DecodedCode::Mark* DecodedCode::reference(Index at) const {
  return at < size() ? links_[at].reference : nullptr;
}

const machine::Definitions::Inputs& DecodedCode::inputs(Index at) const {
  static constexpr machine::Definitions::Inputs kNothing{{kNone, kNone, kNone}, {kNone, kNone, kNone}, kNone};
  return at < size() ? definitions_[at] : kNothing;
}

Index DecodedCode::maker(Index definition) const {
  constexpr int kMostCopies = 8;
  for (int i = 0; i < kMostCopies; ++i) {
    const Operation& operation = (*this)[definition];
    if (operation.kind != Operation::Kind::kMove || !operation.operands[1].is_register()) break;
    definition = inputs(definition).reg[1];
  }
  return definition;
}

std::optional<uint64_t> DecodedCode::constant_word(uint64_t address) const {
  const std::string& constants = machine_code_.constants;
  const uint64_t before_code = compilation_.start - address;
  uint64_t word = 0;
  if (before_code < sizeof word || before_code > constants.size()) return std::nullopt;
  std::memcpy(&word, constants.data() + constants.size() - before_code, sizeof word);
  return word;
}

void DecodedCode::link() {
  for (const Mark& mark : machine_code_.marks) {
    const Index at = at_address(compilation_.start + mark.offset);
    if (at == kNone || mark.kind > Mark::kLastKind) continue;
    links_[at].marks |= 1U << static_cast<int>(mark.kind);
    if (mark.kind <= Mark::Kind::kMegamorphicCall) links_[at].reference = &mark;
  }
  for (Index at = 0; at < size(); ++at) {
    const Operation& operation = (*this)[at];
    Links& links = links_[at];
    if (operation.flow == Flow::kNext) continue;
    if (operation.flow == Flow::kJump || operation.flow == Flow::kBranch)
      links.target = at_address(operation.destination);
    const machine::Operand& through = operation.operands[0];
    if (links.reference == nullptr && through.is_register() && has_mark(at - 1, Mark::Kind::kRoutine) &&
        (*this)[at - 1].writes(through.reg)) {
      links.reference = links_[at - 1].reference;
    }
    if (links.reference != nullptr && links.reference->kind == Mark::Kind::kRoutine)
      links.routine = routine_named(links.reference->name);
  }
}

std::vector<FlowGraph::Edge> DecodedCode::direct_edges() const {
  std::vector<bool> is_reached(size() + 1);
  is_reached[entry()] = true;
  for (Index at = 0; at < size(); ++at) {
    if (target(at) != kNone) is_reached[target(at)] = true;
  }
  std::vector<FlowGraph::Edge> edges;
  for (Index at = 0; at < size(); ++at) {
    // A nop after a jump or a trap must not count as a way into what follows.
    if (!is_reached[at] && (*this)[at].kind == Operation::Kind::kNop) continue;
    // The detour of a patch site is taken once, and would look like a loop. A stub for calls jumps to itself
    // until it is linked.
    const bool is_detour = is_overwritten(at);
    const bool goes_on = is_detour || ((*this)[at].falls_through() && returns(routine(at)));
    const bool in_stubs = machine_code_.stubs != 0 && offset(at) >= machine_code_.stubs;
    if (goes_on) is_reached[at + 1] = true;
    if (goes_on && at + 1 < size()) edges.push_back({at, at + 1});
    if (target(at) != kNone && !is_detour && !in_stubs && !(goes_on && target(at) == at + 1))
      edges.push_back({at, target(at)});
  }
  return edges;
}

// C2 loads a table's address just before it jumps through it. A table ends where the next one begins.
void DecodedCode::find_jump_tables(std::vector<FlowGraph::Edge>& edges) {
  std::map<uint64_t, Index> jumps;
  for (Index at = 1; at < size(); ++at) {
    const machine::Operand& through = (*this)[at].operands[0];
    const Operation& load = (*this)[at - 1];
    if ((*this)[at].flow == Flow::kIndirectJump && through.is_memory() && load.writes(through.reg))
      jumps[static_cast<uint64_t>(load.operands[1].value)] = at;
  }
  for (const auto& [address, jump] : jumps) {
    JumpTable table{address, jump};
    for (uint64_t entry = address; entry == address || !jumps.contains(entry); entry += sizeof entry) {
      const auto word = constant_word(entry);
      if (!word || at_address(*word) == kNone) break;
      table.targets.push_back(at_address(*word));
    }
    std::vector<Index> distinct = table.targets;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    for (const Index target : distinct) edges.push_back({jump, target});
    if (!table.targets.empty()) jump_tables_.push_back(std::move(table));
  }
}

}  // namespace vmscope::hotspot
