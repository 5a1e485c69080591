#include "analysis/assembly/parts.h"

namespace vmscope::analysis {
namespace {

using namespace assembly;
using CodeMark = DecodedCode::Mark;

std::string note_of(const DecodedCode& code, Index at) {
  if (code.has_mark(at, CodeMark::Kind::kCardTable)) return "the card table";
  const CodeMark* mark = code.reference(at);
  if (mark == nullptr || mark->name.empty()) return {};
  if (mark->kind == CodeMark::Kind::kClass) return "class " + mark->name;
  if (mark->kind == CodeMark::Kind::kMethod) return "method " + mark->name;
  if (mark->kind == CodeMark::Kind::kProfile) return "profile of " + mark->name;
  return mark->name;
}

Listing::Instruction describe(const DecodedCode& code, Index at, machine::Syntax syntax) {
  const uint64_t address = code.compilation().start + code.offset(at);
  const auto bytes = std::as_bytes(std::span(code.machine_code().bytes)).subspan(code.offset(at));
  auto text = machine::assembly_text(bytes, address, syntax);
  return {.address = address,
          .size = code[at].length,
          .text = text ? std::move(text->text) : "(bad)",
          .note = note_of(code, at),
          .transfers_control = code[at].flow != machine::Operation::Flow::kNext,
          .jump_target = code.target(at) != kNone ? std::optional(code.target(at)) : std::nullopt};
}

/// The instruction that most likely ran just before `at`.
Index last_run(const DecodedCode& code, const Listing& listing, Index at) {
  const auto before = code.graph().predecessors(at);
  const auto likelihood = [&](Index candidate) {
    const bool closes_loop = code.graph().dominates(at, candidate);
    const bool is_padding = listing.instructions[candidate].role.kind == Role::Kind::kPadding;
    return std::tuple(closes_loop, !is_padding, candidate + 1 == at, candidate < at);
  };
  return before.empty() || at == code.entry() ? at : *std::ranges::max_element(before, {}, likelihood);
}

void add_costs(const DecodedCode& code, const CodeIndex::Entry& entry, Listing& listing) {
  for (const auto& [offset, cost] : entry.by_offset) {
    // The last one that begins there or earlier: the JVM may have rewritten the code since the sample.
    const Index at = std::max<Index>(code.first_from(uint64_t{offset} + 1), 1) - 1;
    listing.instructions[at].cost += cost;
    listing.instructions[last_run(code, listing, at)].spent += cost;
  }
}

}  // namespace

Listing annotate(const CodeIndex& index, model::CompilationId id, machine::Syntax syntax) {
  const CodeIndex::Entry& entry = index[id];
  Listing listing{.compilation = id, .cost = entry.self};
  if (entry.machine_code == nullptr) return listing;

  std::vector<uint32_t> sampled;
  for (const auto& [offset, cost] : entry.by_offset) sampled.push_back(offset);
  const model::JitSetup setup = index.code().setup.value_or(model::JitSetup{});
  const DecodedCode code(setup, index.code()[id], *entry.machine_code, sampled);
  hotspot::Roles roles = hotspot::find_roles(code);
  listing.instructions.reserve(code.size());
  for (Index at = 0; at < code.size(); ++at) {
    listing.instructions.push_back(describe(code, at, syntax));
    listing.instructions.back().role = std::move(roles.by_instruction[at]);
  }
  if (code.size() != 0) add_costs(code, entry, listing);
  add_origins(index.code(), code, roles.failure, listing);
  add_data(code, listing);
  add_loops(code, listing);
  add_loop_shapes(code, listing);
  add_hot_regions(listing);
  return listing;
}

}  // namespace vmscope::analysis
