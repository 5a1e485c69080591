#pragma once

#include <string>
#include <vector>

#include "model/weighted_stacks.h"

namespace vmscope::analysis {

/// All functions of one name: a reader cannot tell them apart.
enum class MethodId : uint32_t {};
enum class NodeId : uint32_t {};

/// Weighted stacks, or samples, as a tree of calls. Lines are merged; the kinds of a method's frames are not.
/// Nodes are in pre-order, so a subtree is a range of ids. Stacks without a sample are left out.
struct CallTree {
  /// Stands for all samples, and is no method.
  static constexpr NodeId kRoot{0};

  struct Node {
    NodeId parent{};
    NodeId end{};  ///< The first node after this one's subtree.
    MethodId method{};
    model::FrameKind kind{};
    Nanos self{};
    Nanos total{};
  };

  model::Table<MethodId, std::string> methods;  ///< The same in every tree of one profile.
  model::Table<NodeId, Node> nodes;
  /// Where each sample ends, in their order. One without frames ends in its stand-in.
  std::vector<NodeId> sample_nodes;

  template <typename Visit>
  void for_each_child(NodeId parent, Visit visit) const {
    for (NodeId child{model::index(parent) + 1}; child < nodes[parent].end; child = nodes[child].end)
      visit(child);
  }
};

CallTree build_call_tree(const model::Profile& profile, const model::WeightedStacks& samples);

inline CallTree build_call_tree(const model::Profile& profile) {
  return build_call_tree(profile, model::cpu_stacks(profile));
}

}  // namespace vmscope::analysis
