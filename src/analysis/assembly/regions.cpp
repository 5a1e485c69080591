#include <algorithm>

#include "analysis/assembly/parts.h"

namespace vmscope::analysis::assembly {
namespace {

constexpr int kHotPerMille = 5;
constexpr uint32_t kBefore = 4;  ///< More than after, since the cause of a sample lies before it.
constexpr uint32_t kAfter = 2;
constexpr uint32_t kWidestGap = 8;
constexpr uint32_t kLongestWholeLoop = 200;

/// What a reader needs in order to understand the samples at `at`: its neighbours, or all of a short loop.
Listing::Region surroundings(const Listing& listing, uint32_t at) {
  const auto& instructions = listing.instructions;
  const auto size = static_cast<uint32_t>(instructions.size());
  const Listing::Region near{at - std::min(at, kBefore), std::min(at + 1 + kAfter, size)};
  if (!instructions[at].loop) return near;
  const auto belongs = [&](uint32_t other) {
    return listing.is_in_loop(instructions[other], *instructions[at].loop) ||
           instructions[other].role.kind == Role::Kind::kPadding;
  };
  Listing::Region body{at, at + 1};
  while (body.begin > 0 && at - body.begin <= kLongestWholeLoop && belongs(body.begin - 1)) --body.begin;
  while (body.end < size && body.end - at <= kLongestWholeLoop && belongs(body.end)) ++body.end;
  if (body.end - body.begin > kLongestWholeLoop) return near;
  while (body.begin < at && instructions[body.begin].role.kind == Role::Kind::kPadding) ++body.begin;
  return body;
}

}  // namespace

void add_hot_regions(Listing& listing) {
  auto& regions = listing.hot_regions;
  for (uint32_t at = 0; at < listing.instructions.size(); ++at) {
    const Cost& cost = listing.instructions[at].cost;
    if (cost.samples == 0 || cost.time < listing.cost.time / 1000 * kHotPerMille) continue;
    Listing::Region region = surroundings(listing, at);
    for (; !regions.empty() && regions.back().end + kWidestGap >= region.begin; regions.pop_back())
      region = {std::min(region.begin, regions.back().begin), std::max(region.end, regions.back().end)};
    regions.push_back(region);
  }
  for (Listing::Region& region : regions) {
    for (uint32_t at = region.begin; at < region.end; ++at) region.cost += listing.instructions[at].cost;
  }
  std::ranges::stable_sort(regions, std::greater(),
                           [](const Listing::Region& region) { return region.cost.time; });
}

}  // namespace vmscope::analysis::assembly
