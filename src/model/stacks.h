#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>
#include <vector>

#include "model/ids.h"

namespace vmscope::model {

/// Every distinct stack, as a prefix tree: a stack is its newest frame on top of a shorter stack.
/// A parent's id is lower than its children's, so one pass in either direction can sum over the tree.
///
/// A new stack mostly adds a run of nodes, each the parent of the next. Such a child is found by looking at
/// the next node; only the other children are in a hash map. That keeps a node at 8 bytes, and a walk down
/// the tree within a few cache lines.
class Stacks {
 public:
  /// The stack with no frames, and the root of the tree.
  static constexpr StackId kEmpty{0};

  Stacks() { nodes_.add({}); }

  /// The stack that has `frame` on top of `parent`.
  StackId intern(StackId parent, FrameId frame) {
    const StackId next{index(parent) + 1};
    if (index(next) == nodes_.size()) return nodes_.add({parent, frame});
    if (nodes_[next].parent == parent && nodes_[next].frame == frame) return next;
    return intern_branch(parent, frame);
  }
  StackId intern(std::span<const FrameId> leaf_first);

  /// Neither is meaningful for kEmpty.
  StackId parent(StackId id) const { return nodes_[id].parent; }
  FrameId leaf(StackId id) const { return nodes_[id].frame; }

  std::vector<FrameId> root_first(StackId id) const;
  /// Counts kEmpty too.
  size_t size() const { return nodes_.size(); }

 private:
  struct Node {
    StackId parent{};
    FrameId frame{};
  };

  StackId intern_branch(StackId parent, FrameId frame);

  Table<StackId, Node> nodes_;
  boost::unordered_flat_map<uint64_t, StackId> branches_;
};

}  // namespace vmscope::model
