#include "formats/collapsed/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "os/error.h"

namespace vmscope::formats {
namespace {

using model::FrameId;
using model::index;
using model::StackId;
using model::Stacks;
using model::Table;

constexpr size_t kChunkBytes = size_t{1} << 16;

/// The samples in a tree whose frames are the very texts to print, so that lines that read the same are one
/// node.
class TextTree {
 public:
  TextTree(const model::Profile& profile, const model::WeightedStacks& samples,
           const CollapsedOptions& options)
      : options_(options) {
    Table<FrameId, FrameId> frame_texts;
    for (uint32_t i = 0; i < profile.frames.frame_count(); ++i) {
      const uint32_t line = options.lines ? profile.frames[FrameId{i}].line : 0;
      const std::string& name = profile.frames.name(FrameId{i});
      frame_texts.add(intern(line == 0 ? name : fmt::format("{}:{}", name, line)));
    }
    Table<model::ThreadId, StackId> thread_roots;
    for (const model::Thread& thread : profile.threads) {
      thread_roots.add(options.threads ? stacks_.intern(Stacks::kEmpty, intern("[" + thread.name + "]"))
                                       : Stacks::kEmpty);
    }

    boost::unordered_flat_map<std::pair<StackId, StackId>, Nanos> sums;
    for (const model::WeightedStack& sample : samples.rows) {
      StackId root = sample.thread ? thread_roots[*sample.thread] : Stacks::kEmpty;
      if (sample.stack == Stacks::kEmpty) root = stacks_.intern(root, intern(samples.stand_in(sample)));
      sums[{root, sample.stack}] += sample.weight;
    }
    for (const auto& [key, time] : sums) {
      auto [node, stack] = key;
      for (const FrameId frame : profile.stacks.root_first(stack))
        node = stacks_.intern(node, frame_texts[frame]);
      self_times_[node] += time;
    }
  }

  /// Calls `visit(text, self_time)` for every stack that has samples, in sorted pre-order.
  template <typename Visit>
  void walk(Visit visit) const {
    // By parent, and a parent's children from last to first: the order in which they are pushed.
    std::vector<StackId> nodes;
    std::vector<uint32_t> first_child(stacks_.size() + 1);
    for (uint32_t i = 1; i < stacks_.size(); ++i)
      ++first_child[index(stacks_.parent(nodes.emplace_back(StackId{i}))) + 1];
    std::partial_sum(first_child.begin(), first_child.end(), first_child.begin());
    std::ranges::sort(nodes, [&](StackId a, StackId b) {
      return stacks_.parent(a) != stacks_.parent(b) ? stacks_.parent(a) < stacks_.parent(b)
                                                    : text(a) > text(b);
    });

    std::string line;
    std::vector<std::pair<StackId, size_t>> pending;  // With the length of the line before the node's text.
    const auto push_children = [&](StackId parent) {
      for (uint32_t i = first_child[index(parent)]; i < first_child[index(parent) + 1]; ++i) {
        pending.emplace_back(nodes[i], line.size());
      }
    };
    for (push_children(Stacks::kEmpty); !pending.empty();) {
      const auto [node, prefix] = pending.back();
      pending.pop_back();
      line.resize(prefix);
      line += text(node);
      if (const auto self = self_times_.find(node); self != self_times_.end()) visit(line, self->second);
      line += ';';
      push_children(node);
    }
  }

 private:
  FrameId intern(std::string_view name) {
    std::string text = name.empty() ? "[unnamed]" : options_.printable(name);
    std::ranges::replace(text, ';', '_');
    return texts_.intern_marker(text);
  }
  const std::string& text(StackId node) const { return texts_.name(stacks_.leaf(node)); }

  const CollapsedOptions& options_;
  model::Frames texts_;
  Stacks stacks_;
  boost::unordered_flat_map<StackId, Nanos> self_times_;
};

}  // namespace

void write_collapsed(const model::Profile& profile, const model::WeightedStacks& samples,
                     const CollapsedOptions& options, const std::function<void(std::string_view)>& write) {
  if (samples.rows.empty()) return;
  const Nanos unit = samples.unit;
  if (unit <= Nanos{}) throw Error("the source has samples but no sampling interval");

  std::string chunk;
  Nanos carried = unit / 2;  // Starting at a half rounds the sum to the nearest.
  TextTree(profile, samples, options).walk([&](const std::string& stack, Nanos time) {
    const int64_t value = (carried + time) / unit;
    carried = (carried + time) % unit;
    if (value == 0) return;
    chunk.append(stack).append(fmt::format(" {}\n", value));
    if (chunk.size() < kChunkBytes) return;
    write(chunk);
    chunk.clear();
  });
  write(chunk);
}

}  // namespace vmscope::formats
