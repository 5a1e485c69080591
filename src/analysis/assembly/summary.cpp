#include "analysis/assembly/summary.h"

#include <algorithm>

namespace vmscope::analysis {
namespace {

using RoleKind = Role::Kind;

bool is_check(RoleKind kind) {
  return kind == RoleKind::kNullCheck || kind == RoleKind::kRangeCheck || kind == RoleKind::kTypeCheck ||
         kind == RoleKind::kZeroCheck || kind == RoleKind::kLoopCheck;
}

bool is_call(RoleKind kind) {
  return kind == RoleKind::kDirectCall || kind == RoleKind::kCachedCall ||
         kind == RoleKind::kMegamorphicCall || kind == RoleKind::kRuntimeCall;
}

AssemblySummary::Contents contents_of(const Listing& listing, std::optional<uint32_t> loop) {
  AssemblySummary::Contents contents;
  for (uint32_t at = 0; at < listing.instructions.size(); ++at) {
    const Listing::Instruction& instruction = listing.instructions[at];
    const RoleKind kind = instruction.role.kind;
    if (loop && !listing.is_in_loop(instruction, *loop)) continue;
    if ((is_check(kind) || is_call(kind)) && !instruction.transfers_control) continue;
    ++contents.counts[kind];
    if (is_call(kind)) contents.calls.push_back(at);
    if (kind == RoleKind::kRangeCheck) contents.range_checks.push_back(at);
  }
  return contents;
}

std::vector<uint32_t> loops_to_describe(const Listing& listing) {
  constexpr size_t kMost = 3;
  constexpr int kLeastPercent = 15;
  std::vector<Nanos> own(listing.loops.size());
  for (const Listing::Instruction& instruction : listing.instructions) {
    if (instruction.loop) own[*instruction.loop] += instruction.cost.time;
  }
  std::vector<uint32_t> chosen;
  for (uint32_t loop = 0; loop < own.size(); ++loop) {
    if (own[loop] >= listing.cost.time / 100 * kLeastPercent) chosen.push_back(loop);
  }
  std::ranges::stable_sort(chosen, std::greater(), [&](uint32_t index) {
    const Listing::Loop& loop = listing.loops[index];
    return std::tuple(own[index], loop.unrolled, loop.depth, loop.size);
  });
  chosen.resize(std::min(chosen.size(), listing.cost.samples == 0 ? 1 : kMost));
  return chosen;
}

}  // namespace

AssemblySummary summarize(const Listing& listing) {
  AssemblySummary summary{.whole = contents_of(listing, std::nullopt)};
  for (const uint32_t loop : loops_to_describe(listing))
    summary.loops.push_back({loop, contents_of(listing, loop)});

  std::map<RoleKind, Cost> roles;
  std::map<std::pair<model::JavaMethodId, uint32_t>, AssemblySummary::Line> lines;
  for (const Listing::Instruction& instruction : listing.instructions) {
    if (instruction.spent.samples == 0) continue;
    const RoleKind kind = instruction.role.kind;
    // An implicit check costs nothing: the time is that of the access.
    roles[kind == RoleKind::kImplicitNullCheck || kind == RoleKind::kPadding ? RoleKind::kNone : kind] +=
        instruction.spent;
    const Listing::Frame& frame = listing.origins[instruction.origin].frames.front();
    if (frame.line == 0) continue;
    AssemblySummary::Line& line = lines[{frame.method, frame.line}];
    line.frame = frame;
    line.cost += instruction.spent;
  }
  summary.roles.assign(roles.begin(), roles.end());
  std::ranges::stable_sort(summary.roles, std::greater(), [](const auto& role) { return role.second.time; });
  for (const auto& [place, line] : lines) summary.lines.push_back(line);
  std::ranges::stable_sort(summary.lines, std::greater(), [](const auto& line) { return line.cost.time; });
  return summary;
}

}  // namespace vmscope::analysis
