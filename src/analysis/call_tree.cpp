#include "analysis/call_tree.h"

namespace vmscope::analysis {
namespace {

using model::FrameId;
using model::index;
using model::StackId;
using model::Stacks;
using model::Table;

/// The sampled stacks again, with frames that have only a name and a kind.
struct Simplified {
  model::Frames frames;
  Stacks stacks;
  std::vector<StackId> sample_stacks;
};

std::vector<bool> sampled_stacks(const model::Profile& profile, const model::WeightedStacks& samples) {
  std::vector<bool> sampled(profile.stacks.size());
  for (const model::WeightedStack& sample : samples.rows) sampled[index(sample.stack)] = true;
  for (uint32_t stack = sampled.size() - 1; stack > 0; --stack) {
    if (sampled[stack]) sampled[index(profile.stacks.parent(StackId{stack}))] = true;
  }
  return sampled;
}

Simplified simplify(const model::Profile& profile, const model::WeightedStacks& samples) {
  Simplified result;
  Table<FrameId, FrameId> frames;
  for (uint32_t i = 0; i < profile.frames.frame_count(); ++i) {
    const model::FunctionId function =
        result.frames.intern(model::Function{.name = profile.frames.name(FrameId{i})});
    frames.add(
        result.frames.intern(model::Frame{.function = function, .kind = profile.frames[FrameId{i}].kind}));
  }
  // Whether used or not, so that they get the same ids in every tree.
  for (const std::string_view stand_in :
       {model::marker::kIncomplete, model::marker::kUnknownStack, model::marker::kUnknownHolder})
    result.frames.intern_marker(stand_in);

  const std::vector<bool> sampled = sampled_stacks(profile, samples);
  Table<StackId, StackId> stacks(sampled.size());
  for (uint32_t i = 1; i < sampled.size(); ++i) {
    if (!sampled[i]) continue;
    const StackId stack{i};
    stacks[stack] =
        result.stacks.intern(stacks[profile.stacks.parent(stack)], frames[profile.stacks.leaf(stack)]);
  }

  for (const model::WeightedStack& sample : samples.rows) {
    result.sample_stacks.push_back(
        sample.stack != Stacks::kEmpty
            ? stacks[sample.stack]
            : result.stacks.intern(Stacks::kEmpty, result.frames.intern_marker(samples.stand_in(sample))));
  }
  return result;
}

/// Fills in the shape of `tree`, and returns the node of each stack.
Table<StackId, NodeId> lay_out(const Simplified& source, CallTree& tree) {
  const Stacks& stacks = source.stacks;
  const auto count = static_cast<uint32_t>(stacks.size());
  Table<StackId, uint32_t> sizes(count, 1);
  for (uint32_t i = count - 1; i > 0; --i) sizes[stacks.parent(StackId{i})] += sizes[StackId{i}];

  // A node's `end` is where its next child goes, and so is final once it has them all.
  Table<StackId, NodeId> places(count);
  tree.nodes = Table<NodeId, CallTree::Node>(count);
  tree.nodes[CallTree::kRoot].end = NodeId{1};
  for (uint32_t i = 1; i < count; ++i) {
    const StackId stack{i};
    const NodeId parent = places[stacks.parent(stack)];
    const NodeId node = places[stack] = tree.nodes[parent].end;
    const model::Frame& frame = source.frames[stacks.leaf(stack)];
    tree.nodes[parent].end = NodeId{index(node) + sizes[stack]};
    tree.nodes[node] = {.parent = parent,
                        .end = NodeId{index(node) + 1},
                        .method = MethodId{index(frame.function)},
                        .kind = frame.kind};
  }
  return places;
}

}  // namespace

CallTree build_call_tree(const model::Profile& profile, const model::WeightedStacks& samples) {
  const Simplified simplified = simplify(profile, samples);
  CallTree tree;
  for (uint32_t i = 0; i < simplified.frames.function_count(); ++i) {
    tree.methods.add(simplified.frames[model::FunctionId{i}].name);
  }
  const Table<StackId, NodeId> places = lay_out(simplified, tree);

  for (size_t i = 0; i < samples.rows.size(); ++i) {
    const NodeId node = tree.sample_nodes.emplace_back(places[simplified.sample_stacks[i]]);
    tree.nodes[node].self += samples.rows[i].weight;
  }
  for (uint32_t i = tree.nodes.size() - 1; i > 0; --i) {
    CallTree::Node& node = tree.nodes[NodeId{i}];
    node.total += node.self;
    tree.nodes[node.parent].total += node.total;
  }
  return tree;
}

}  // namespace vmscope::analysis
