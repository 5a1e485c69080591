#include "hotspot/stale_position.h"

#include <algorithm>

namespace vmscope::hotspot {

std::optional<ScopedBci> find_stale_position(std::span<const ScopedBci> positions,
                                             const std::function<std::string(size_t)>& bytecode_of) {
  constexpr size_t kFewestNeighbours = 4;
  std::vector<std::pair<ScopedBci, ScopedBci>> steps;  // To a position, from the one before.
  for (size_t i = 1; i < positions.size(); ++i) {
    if (positions[i] != positions[i - 1]) steps.emplace_back(positions[i], positions[i - 1]);
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  std::vector<std::pair<size_t, ScopedBci>> neighbours;
  for (const auto& [position, before] : steps) {
    if (neighbours.empty() || neighbours.back().second != position) neighbours.emplace_back(0, position);
    ++neighbours.back().first;
  }
  std::ranges::sort(neighbours, std::greater());
  for (const auto& [count, position] : neighbours) {
    if (count < kFewestNeighbours || 3 * count < neighbours.size()) break;
    const std::string bytecode = bytecode_of(std::ranges::find(positions, position) - positions.begin());
    if (bytecode.starts_with("invokestatic java.lang.") && bytecode.ends_with(".valueOf")) return position;
  }
  return std::nullopt;
}

std::optional<ScopedBci> find_stale_position(const model::MachineCode& code) {
  std::vector<ScopedBci> positions;
  for (const model::MachineCode::Position& position : code.positions)
    positions.emplace_back(position.scope, position.bci);
  return find_stale_position(positions, [&](size_t i) { return code.positions[i].bytecode; });
}

}  // namespace vmscope::hotspot
