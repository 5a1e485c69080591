#include "machine/flow_graph.h"

#include <algorithm>
#include <numeric>

namespace vmscope::machine {

using Node = FlowGraph::Node;

FlowGraph::Adjacency::Adjacency(size_t size, const std::vector<Edge>& edges, Node Edge::*key,
                                Node Edge::*value)
    : starts_(size + 1), nodes_(edges.size()) {
  for (const Edge& edge : edges) ++starts_[edge.*key];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge)
    nodes_[--starts_[(*edge).*key]] = (*edge).*value;
}

/// A depth-first forest.
struct FlowGraph::Search {
  explicit Search(size_t size) : number(size, kNone), parent(size, kNone), root(size) {}

  void run(const FlowGraph& graph, Node entry) {
    std::vector<Edge> pending = {{kNone, entry}};
    while (!pending.empty()) {
      const auto [from, node] = pending.back();
      pending.pop_back();
      if (number[node] != kNone) continue;
      number[node] = static_cast<uint32_t>(order.size());
      order.push_back(node);
      parent[node] = from;
      root[node] = entry;
      for (const Node next : graph.successors(node)) pending.push_back({node, next});
    }
  }

  std::vector<Node> order;
  std::vector<uint32_t> number;
  std::vector<Node> parent;
  std::vector<Node> root;
};

FlowGraph::FlowGraph(size_t size, const std::vector<Edge>& edges, const std::vector<Node>& entries)
    : successors_(size, edges, &Edge::from, &Edge::to), predecessors_(size, edges, &Edge::to, &Edge::from) {
  Search search(size);
  for (const Node entry : entries) search.run(*this, entry);
  for (const bool has_predecessors : {false, true}) {
    for (Node node = 0; node < size; ++node) {
      if (search.number[node] == kNone && predecessors(node).empty() != has_predecessors)
        search.run(*this, node);
    }
  }
  find_dominators(search);
  rank(search);
}

// Semidominators as by Lengauer and Tarjan, then dominators as their nearest common ancestors.
void FlowGraph::find_dominators(const Search& search) {
  std::vector<uint32_t> semi = search.number;
  std::vector<uint32_t> least = semi;  // The least semidominator from a node up to below its `ancestor`.
  std::vector<Node> ancestor(semi.size(), kNone);
  std::vector<Node> path;
  const auto least_above = [&](Node node) {
    for (Node at = node; ancestor[at] != kNone && ancestor[ancestor[at]] != kNone; at = ancestor[at])
      path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      const Node at = path.back();
      least[at] = std::min(least[at], least[ancestor[at]]);
      ancestor[at] = ancestor[ancestor[at]];
    }
    return least[node];
  };
  for (auto node = search.order.rbegin(); node != search.order.rend(); ++node) {
    for (const Node before : predecessors(*node)) {
      if (search.root[before] == search.root[*node]) semi[*node] = std::min(semi[*node], least_above(before));
    }
    least[*node] = semi[*node];
    ancestor[*node] = search.parent[*node];
  }

  dominator_ = search.parent;
  for (const Node node : search.order) {
    Node& candidate = dominator_[node];
    while (candidate != kNone && search.number[candidate] > semi[node]) candidate = dominator_[candidate];
  }
}

void FlowGraph::rank(const Search& search) {
  const size_t size = dominator_.size();
  subtree_.assign(size, 1);
  for (auto node = search.order.rbegin(); node != search.order.rend(); ++node) {
    if (dominator_[*node] != kNone) subtree_[dominator_[*node]] += subtree_[*node];
  }
  rank_.resize(size);
  by_rank_.resize(size);
  std::vector<uint32_t> next_child(size);
  uint32_t next_root = 0;
  for (const Node node : search.order) {
    uint32_t& next = dominator_[node] == kNone ? next_root : next_child[dominator_[node]];
    rank_[node] = next;
    next += subtree_[node];
    next_child[node] = rank_[node] + 1;
    by_rank_[rank_[node]] = node;
  }
}

}  // namespace vmscope::machine
