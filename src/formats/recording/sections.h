#pragma once

// What the writer and the reader must agree on inside a block. docs/recording-format.md is the specification.

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/stacks.h"

namespace vmscope::formats::recording {

enum class Section : uint8_t {
  kOrigin = 1,
  kTotals = 2,
  kNotes = 3,
  kThreads = 4,
  kFunctions = 5,
  kFrames = 6,
  kStacks = 7,
  kCpuSamples = 8,
  kEnd = 9,
  kCode = 10,
  kPlaces = 11,
  kActivity = 12,
};

/// The frames that have followed one frame in the stack tree, the latest first. A call site has few
/// callees, so a position in this list is a much smaller number than a frame's id.
class Successors {
 public:
  /// The 1-based position of `frame`, or 0 if it is not in the list.
  size_t rank(model::FrameId frame) const {
    const auto found = std::find(frames_.begin(), frames_.end(), frame);
    return found == frames_.end() ? 0 : found - frames_.begin() + 1;
  }
  model::FrameId at(size_t rank) const { return frames_[rank - 1]; }
  size_t size() const { return frames_.size(); }

  /// Moves `frame`, which has this rank, to the front.
  void promote(model::FrameId frame, size_t rank) {
    if (rank == 0) {
      if (frames_.size() < kCapacity) frames_.emplace_back();
      rank = frames_.size();
    }
    for (size_t i = rank - 1; i > 0; --i) frames_[i] = frames_[i - 1];
    frames_[0] = frame;
  }

 private:
  /// Keeps a rank within one byte, and bounds the work for a node.
  static constexpr size_t kCapacity = 127;

  boost::container::small_vector<model::FrameId, 2> frames_;
};

/// The successors of every frame, and of the empty stack.
class SuccessorTable {
 public:
  void cover(size_t frame_count) { lists_.resize(frame_count + 1); }

  Successors& after(const model::Stacks& stacks, model::StackId parent) {
    return lists_[parent == model::Stacks::kEmpty ? 0 : index(stacks.leaf(parent)) + 1];
  }

 private:
  std::vector<Successors> lists_;
};

/// One past the run of nodes, each the child of the one before, that starts at the node `first`.
inline uint32_t run_end(const model::Stacks& stacks, uint32_t first) {
  uint32_t end = first + 1;
  while (end < stacks.size() && index(stacks.parent(model::StackId{end})) == end - 1) ++end;
  return end;
}

}  // namespace vmscope::formats::recording
