#pragma once

#include <string>
#include <vector>

#include "model/profile.h"

namespace vmscope::analysis {

/// All functions of one name: a reader cannot tell them apart.
enum class MethodId : uint32_t {};
enum class NodeId : uint32_t {};

/// The CPU samples of a profile as a tree of calls. Lines are merged; the kinds of a method's frames are not.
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

  model::Table<MethodId, std::string> methods;
  model::Table<NodeId, Node> nodes;
  /// Where each of the profile's CPU samples ends, in their order. One without frames ends in `[incomplete]`.
  std::vector<NodeId> sample_nodes;

  template <typename Visit>
  void for_each_child(NodeId parent, Visit visit) const {
    for (NodeId child{model::index(parent) + 1}; child < nodes[parent].end; child = nodes[child].end)
      visit(child);
  }
};

CallTree build_call_tree(const model::Profile& profile);

}  // namespace vmscope::analysis
