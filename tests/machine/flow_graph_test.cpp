#include "machine/flow_graph.h"

#include <gtest/gtest.h>

#include <random>

namespace vmscope::machine {
namespace {

using Node = FlowGraph::Node;

/// What node 0 reaches without passing `avoided`.
std::vector<bool> reachable(const FlowGraph& graph, size_t size, Node avoided) {
  std::vector<bool> seen(size);
  for (std::vector<Node> pending = {0}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node == avoided || seen[node]) continue;
    seen[node] = true;
    for (const Node next : graph.successors(node)) pending.push_back(next);
  }
  return seen;
}

TEST(FlowGraph, ANodeDominatesWhatCannotBeReachedWithoutIt) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Node size = 1 + random() % 30;
    std::vector<FlowGraph::Edge> edges(random() % (2 * size));
    for (auto& edge : edges) edge = {static_cast<Node>(random() % size), static_cast<Node>(random() % size)};
    const FlowGraph graph(size, edges, {0});
    const std::vector<bool> reached = reachable(graph, size, FlowGraph::kNone);
    for (Node first = 0; first < size; ++first) {
      const std::vector<bool> without = reachable(graph, size, first);
      for (Node second = 0; second < size; ++second) {
        if (!reached[second]) continue;
        ASSERT_EQ(graph.dominates(first, second), !without[second]) << "round " << round;
      }
    }
  }
}

TEST(FlowGraph, AHandlerThatJumpsIntoALoopDoesNotUndoIt) {
  const FlowGraph graph(4, {{0, 1}, {1, 2}, {2, 1}, {3, 2}}, {0});
  EXPECT_TRUE(graph.dominates(1, 2));
  EXPECT_EQ(graph.dominator(3), FlowGraph::kNone);
}

}  // namespace
}  // namespace vmscope::machine
