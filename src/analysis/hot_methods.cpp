#include "analysis/hot_methods.h"

#include <algorithm>
#include <tuple>

namespace vmscope::analysis {
namespace {

using model::Table;

constexpr double kDelegatedShare = 0.95;

}  // namespace

std::vector<MethodTime> hot_methods(const CallTree& tree) {
  struct Tally {
    Nanos self{};
    Nanos total{};
    Nanos delegated{};       ///< The most of `total` that goes to any one callee.
    NodeId counted_until{};  ///< Nodes before this one are inside a call that `total` already holds.
  };
  Table<MethodId, Tally> tallies(tree.methods.size());
  boost::unordered_flat_map<std::pair<MethodId, MethodId>, Nanos> calls;
  for (uint32_t i = 1; i < tree.nodes.size(); ++i) {
    const CallTree::Node& node = tree.nodes[NodeId{i}];
    Tally& tally = tallies[node.method];
    tally.self += node.self;
    if (NodeId{i} < tally.counted_until) continue;
    tally.total += node.total;
    tally.counted_until = node.end;
    tree.for_each_child(NodeId{i}, [&](NodeId id) {
      const CallTree::Node& callee = tree.nodes[id];
      tally.delegated = std::max(tally.delegated, calls[{node.method, callee.method}] += callee.total);
    });
  }

  std::vector<MethodTime> methods;
  for (uint32_t i = 0; i < tallies.size(); ++i) {
    const Tally& tally = tallies[MethodId{i}];
    if (tally.total == Nanos{}) continue;
    const bool only_delegates =
        tally.delegated >= kDelegatedShare * tally.total && tally.self <= (1 - kDelegatedShare) * tally.total;
    methods.push_back({MethodId{i}, tally.self, tally.total, only_delegates});
  }
  std::ranges::sort(methods, [&](const MethodTime& a, const MethodTime& b) {
    return std::tie(b.self, b.total, tree.methods[a.method]) <
           std::tie(a.self, a.total, tree.methods[b.method]);
  });
  return methods;
}

std::vector<MethodId> main_callers(const CallTree& tree, MethodId method, size_t limit) {
  struct Path {
    NodeId caller;
    Nanos time;
  };
  std::vector<Path> paths;
  Nanos self{};
  for (const CallTree::Node& node : tree.nodes) {
    if (node.method != method || node.self == Nanos{}) continue;
    paths.push_back({node.parent, node.self});
    self += node.self;
  }

  std::vector<MethodId> callers;
  while (callers.size() < limit) {
    std::erase_if(paths, [](const Path& path) { return path.caller == CallTree::kRoot; });
    Table<MethodId, Nanos> times(tree.methods.size());
    for (const Path& path : paths) times[tree.nodes[path.caller].method] += path.time;
    const auto heaviest = std::ranges::max_element(times);
    if (*heaviest <= self / 2) break;
    const MethodId caller = callers.emplace_back(MethodId(heaviest - times.begin()));
    std::erase_if(paths, [&](const Path& path) { return tree.nodes[path.caller].method != caller; });
    for (Path& path : paths) path.caller = tree.nodes[path.caller].parent;
  }
  return callers;
}

}  // namespace vmscope::analysis
