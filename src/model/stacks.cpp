#include "model/stacks.h"

#include <algorithm>

namespace vmscope::model {

StackId Stacks::intern(std::span<const FrameId> leaf_first) {
  StackId stack = kEmpty;
  for (auto frame = leaf_first.rbegin(); frame != leaf_first.rend();) {
    stack = intern(stack, *frame++);
    // Along a run, which needs no bounds or table looked up again for each node.
    for (auto node = nodes_.begin() + index(stack) + 1, end = nodes_.end();
         node != end && frame != leaf_first.rend() && node->parent == stack && node->frame == *frame;
         ++node, ++frame) {
      stack = StackId{index(stack) + 1};
    }
  }
  return stack;
}

StackId Stacks::intern_branch(StackId parent, FrameId frame) {
  const auto [entry, added] = branches_.try_emplace(uint64_t{index(parent)} << 32 | index(frame));
  if (added) entry->second = nodes_.add({parent, frame});
  return entry->second;
}

std::vector<FrameId> Stacks::root_first(StackId id) const {
  std::vector<FrameId> frames;
  for (; id != kEmpty; id = parent(id)) frames.push_back(leaf(id));
  std::reverse(frames.begin(), frames.end());
  return frames;
}

}  // namespace vmscope::model
