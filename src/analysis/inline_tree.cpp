#include "analysis/inline_tree.h"

#include <algorithm>
#include <numeric>

#include "hotspot/stale_position.h"

namespace vmscope::analysis {
namespace {

using namespace model;

std::vector<Cost> scope_costs(const CodeIndex::Entry& entry, const std::vector<Compilation::Scope>& scopes) {
  std::vector<Cost> costs(scopes.size());
  const MachineCode* code = entry.machine_code;
  const auto stale =
      code != nullptr && !entry.by_offset.empty() ? hotspot::find_stale_position(*code) : std::nullopt;
  for (const auto& [offset, cost] : entry.by_offset) {
    const auto* position = code != nullptr ? code->position_of(offset) : nullptr;
    while (position != nullptr && stale == std::pair(position->scope, position->bci))
      position = code->position_of(position->end);
    costs[position != nullptr ? position->scope : 0] += cost;
  }
  for (size_t i = scopes.size() - 1; i > 0; --i) costs[scopes[i].caller] += costs[i];
  return costs;
}

}  // namespace

std::vector<InlineNode> inline_tree(const CodeIndex& index, CompilationId id) {
  const std::vector<Compilation::Scope>& scopes = index.code()[id].scopes;
  const std::vector<Cost> costs = scope_costs(index[id], scopes);
  std::vector<uint32_t> by_caller(scopes.size() - 1);
  std::iota(by_caller.begin(), by_caller.end(), 1);
  std::ranges::sort(by_caller, {},
                    [&](uint32_t i) { return std::tuple(scopes[i].caller, scopes[i].bci, i); });

  std::vector<InlineNode> nodes;
  nodes.reserve(scopes.size());
  for (std::vector<std::pair<uint32_t, uint32_t>> left = {{0, 0}}; !left.empty();) {
    const auto [number, depth] = left.back();
    left.pop_back();
    const Compilation::Scope& scope = scopes[number];
    const uint32_t line = depth == 0 ? 0 : index.code()[scopes[scope.caller].method].lines.line_at(scope.bci);
    nodes.push_back({scope.method, depth, scope.bci, line, costs[number]});
    const auto caller_of = [&](uint32_t i) { return scopes[i].caller; };
    const auto first = std::ranges::lower_bound(by_caller, number, {}, caller_of);
    for (auto callee = std::ranges::upper_bound(by_caller, number, {}, caller_of); callee != first;)
      left.emplace_back(*--callee, depth + 1);
  }
  return nodes;
}

}  // namespace vmscope::analysis
