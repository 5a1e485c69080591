#include "views/assembly/arrows.h"

#include <algorithm>

namespace vmscope::views {
namespace {

using analysis::Listing;

constexpr size_t kMostLanes = 5;
constexpr uint32_t kLongest = 400;

/// In rows of the region.
struct Jump {
  uint32_t top;
  uint32_t bottom;
  bool goes_up;
  bool closes_loop;
  size_t lane = 0;  ///< From the right.
};

std::vector<Jump> jumps_within(const Listing& listing, const Listing::Region& region) {
  std::vector<Jump> jumps;
  for (uint32_t from = region.begin; from < region.end; ++from) {
    const uint32_t to = listing.instructions[from].jump_target.value_or(from);
    const auto [top, bottom] = std::minmax(from, to);
    if (top == bottom || top < region.begin || bottom >= region.end || bottom - top > kLongest) continue;
    const auto loop = listing.instructions[to].loop;
    const bool closes_loop =
        to < from && loop && loop == listing.instructions[from].loop && !listing.instructions[from].role;
    jumps.push_back({top - region.begin, bottom - region.begin, to < from, closes_loop});
  }
  std::ranges::stable_sort(jumps, {}, [](const Jump& jump) { return jump.bottom - jump.top; });
  return jumps;
}

/// Returns how many lanes are in use. A jump without one gets kMostLanes.
size_t assign_lanes(std::vector<Jump>& jumps, size_t rows) {
  std::vector<uint8_t> taken(rows);
  size_t used = 0;
  for (Jump& jump : jumps) {
    uint8_t busy = jump.closes_loop ? 0 : 1U << (kMostLanes - 1);
    for (uint32_t row = jump.top; row <= jump.bottom; ++row) busy |= taken[row];
    jump.lane = std::countr_one(busy);
    if (jump.lane == kMostLanes) continue;
    for (uint32_t row = jump.top; row <= jump.bottom; ++row) taken[row] |= 1U << jump.lane;
    used = std::max(used, jump.lane + 1);
  }
  return used;
}

}  // namespace

Arrows::Arrows(const Listing& listing, const Listing::Region& region) : begin_(region.begin) {
  std::vector<Jump> jumps = jumps_within(listing, region);
  const size_t lanes = assign_lanes(jumps, region.end - region.begin);
  at_.assign(region.end - region.begin, std::string(lanes + 1, ' '));
  above_ = at_;
  for (const Jump& jump : jumps) {
    if (jump.lane == kMostLanes) continue;
    const size_t column = lanes - 1 - jump.lane;
    for (uint32_t row = jump.top + 1; row <= jump.bottom; ++row) at_[row][column] = above_[row][column] = '|';
    for (const uint32_t row : {jump.top, jump.bottom}) {
      at_[row][column] = row == jump.top ? '/' : '\\';
      std::replace(at_[row].begin() + static_cast<ptrdiff_t>(column), at_[row].end(), ' ', '-');
    }
    at_[jump.goes_up ? jump.top : jump.bottom].back() = '>';
  }
}

}  // namespace vmscope::views
