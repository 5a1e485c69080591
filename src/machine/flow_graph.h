#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vmscope::machine {

/// Which instruction can follow which, and which ones must have run before another.
///
/// Code has several entries, and exception handlers that no edge leads to. So dominance holds within the part
/// that the first entry reaches, then within what the next one adds, and so on: a handler that jumps back
/// into a loop does not undo that loop.
class FlowGraph {
 public:
  using Node = uint32_t;
  static constexpr Node kNone = UINT32_MAX;

  struct Edge {
    Node from;
    Node to;
  };

  FlowGraph() = default;
  /// After `entries`, each node that has not been reached is taken for an entry.
  FlowGraph(size_t size, const std::vector<Edge>& edges, const std::vector<Node>& entries);

  std::span<const Node> successors(Node node) const { return successors_[node]; }
  std::span<const Node> predecessors(Node node) const { return predecessors_[node]; }
  /// kNone unless there is exactly one.
  Node only_predecessor(Node node) const {
    return predecessors(node).size() == 1 ? predecessors(node)[0] : kNone;
  }

  /// The nearest node, other than itself, that every path to `node` passes; kNone for an entry.
  Node dominator(Node node) const { return dominator_[node]; }
  bool dominates(Node first, Node second) const { return rank_[second] - rank_[first] < subtree_[first]; }
  /// `node`, then all others that it dominates, each after its own dominator.
  std::span<const Node> dominated_by(Node node) const { return {&by_rank_[rank_[node]], subtree_[node]}; }
  /// Every node, each after its dominator.
  std::span<const Node> in_dominator_order() const { return by_rank_; }

 private:
  class Adjacency {
   public:
    Adjacency() = default;
    Adjacency(size_t size, const std::vector<Edge>& edges, Node Edge::*key, Node Edge::*value);
    std::span<const Node> operator[](Node node) const {
      return std::span(nodes_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
    }

   private:
    std::vector<uint32_t> starts_;
    std::vector<Node> nodes_;
  };
  struct Search;

  void find_dominators(const Search& search);
  void rank(const Search& search);

  Adjacency successors_;
  Adjacency predecessors_;
  std::vector<Node> dominator_;
  std::vector<uint32_t> rank_;     ///< In a preorder walk of the dominator tree.
  std::vector<uint32_t> subtree_;  ///< Its size.
  std::vector<Node> by_rank_;
};

}  // namespace vmscope::machine
