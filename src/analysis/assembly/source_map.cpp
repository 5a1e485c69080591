#include "analysis/assembly/source_map.h"

#include <algorithm>
#include <map>

namespace vmscope::analysis {
namespace {

using model::JavaMethodId;

/// Finds the node of an inline chain.
class Nodes {
 public:
  explicit Nodes(const std::vector<InlineNode>& tree) {
    std::vector<uint32_t> path = {0};
    for (uint32_t node = 1; node < tree.size(); ++node) {
      path.resize(tree[node].depth);
      callees_.try_emplace({path.back(), tree[node].bci, tree[node].method}, node);
      path.push_back(node);
    }
  }

  uint32_t of(const std::vector<Listing::Frame>& frames) const {
    uint32_t node = 0;
    for (size_t caller = frames.size() - 1; caller > 0; --caller) {
      const auto callee = callees_.find({node, frames[caller].bci, frames[caller - 1].method});
      if (callee == callees_.end()) break;
      node = callee->second;
    }
    return node;
  }

 private:
  boost::unordered_flat_map<std::tuple<uint32_t, int32_t, JavaMethodId>, uint32_t> callees_;
};

struct OriginUse {
  Cost cost;
  bool is_exact = true;
};

}  // namespace

SourceMap map_source(const Listing& listing, const std::vector<InlineNode>& tree) {
  std::map<uint32_t, OriginUse> uses;
  for (const Listing::Instruction& instruction : listing.instructions) {
    OriginUse& use = uses[instruction.origin];
    use.cost += instruction.spent;
    use.is_exact = use.is_exact && instruction.is_exact;
  }

  struct Tally {
    SourceMap::Line line;
    std::optional<uint32_t> last_origin;
    uint32_t position = 0;
  };
  std::map<std::pair<JavaMethodId, uint32_t>, Tally> tallies;
  std::map<JavaMethodId, Nanos> method_times;
  for (const auto& [origin, use] : uses) {
    const std::vector<Listing::Frame>& frames = listing.origins[origin].frames;
    method_times[frames.front().method] += use.cost.time;
    for (const Listing::Frame& frame : frames) {
      Tally& tally = tallies[{frame.method, frame.line}];
      if (std::exchange(tally.last_origin, origin) == origin) continue;
      tally.line.frame = frame;
      tally.line.total += use.cost;
      if (&frame == &frames.front()) tally.line.self += use.cost;
      tally.line.is_exact = tally.line.is_exact && use.is_exact;
    }
  }

  std::vector<Tally*> ordered;
  for (auto& [place, tally] : tallies) ordered.push_back(&tally);
  std::ranges::stable_sort(ordered, std::greater(), [&](const Tally* tally) {
    const JavaMethodId method = tally->line.frame.method;
    return std::pair(method == tree.front().method, method_times[method]);
  });
  SourceMap map{.origins = std::vector<SourceMap::Origin>(listing.origins.size())};
  for (Tally* tally : ordered) {
    tally->position = static_cast<uint32_t>(map.lines.size());
    map.lines.push_back(tally->line);
  }

  const Nodes nodes(tree);
  for (const auto& [origin, use] : uses) {
    map.origins[origin].node = nodes.of(listing.origins[origin].frames);
    for (const Listing::Frame& frame : listing.origins[origin].frames)
      map.origins[origin].lines.push_back(tallies[{frame.method, frame.line}].position);
  }
  return map;
}

}  // namespace vmscope::analysis
