#include "views/page_data.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "views/text.h"
#include "views/wording.h"

namespace vmscope::views {
namespace {

using analysis::CallTree;
using analysis::NodeId;
using model::index;
using nlohmann::json;

constexpr uint64_t kKindsPerMethod = 16;
static_assert(index(model::kLastFrameKind) == 8, "web/src/kinds.ts must name and colour every kind");

struct Leaf {
  NodeId node;
  model::ThreadId thread;
  Nanos time;
};

std::vector<Leaf> leaves_of(const analysis::Report& report) {
  std::vector<Leaf> samples;
  for (size_t i = 0; i < report.profile.cpu_samples.size(); ++i) {
    const model::CpuSample& sample = report.profile.cpu_samples[i];
    samples.push_back({report.tree.sample_nodes[i], sample.thread, sample.weight});
  }
  const auto place = [](const Leaf& leaf) { return uint64_t{index(leaf.node)} << 32 | index(leaf.thread); };
  std::ranges::sort(samples, {}, place);

  std::vector<Leaf> leaves;
  for (const Leaf& sample : samples) {
    if (!leaves.empty() && place(leaves.back()) == place(sample)) {
      leaves.back().time += sample.time;
    } else {
      leaves.push_back(sample);
    }
  }
  return leaves;
}

void put(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

void put_nodes(std::string& bytes, const CallTree& tree) {
  put(bytes, tree.nodes.size());
  for (uint32_t i = 1; i < tree.nodes.size(); ++i) {
    uint64_t ended = 0;
    for (NodeId open{i - 1}; open != tree.nodes[NodeId{i}].parent; open = tree.nodes[open].parent) ++ended;
    put(bytes, ended);
  }
  for (uint32_t i = 1; i < tree.nodes.size(); ++i) {
    const CallTree::Node& node = tree.nodes[NodeId{i}];
    put(bytes, index(node.method) * kKindsPerMethod + index(node.kind));
  }
}

void put_leaves(std::string& bytes, const std::vector<Leaf>& leaves) {
  put(bytes, leaves.size());
  NodeId previous = CallTree::kRoot;
  for (const Leaf& leaf : leaves) put(bytes, index(leaf.node) - index(std::exchange(previous, leaf.node)));
  for (const Leaf& leaf : leaves) put(bytes, index(leaf.thread));
  for (const Leaf& leaf : leaves) put(bytes, leaf.time.count());
}

}  // namespace

std::string page_summary(const analysis::Report& report) {
  json summary = {{"headline", headline(report.profile.origin)}};
  for (const char* list : {"facts", "findings", "methods", "threadNames", "threadGroups"})
    summary[list] = json::array();
  for (const auto& [label, text] : facts(report))
    summary["facts"].push_back({{"label", label}, {"text", text}});
  for (const auto& [title, evidence, advice] : finding_texts(report)) {
    summary["findings"].push_back({{"title", title}, {"evidence", evidence}, {"advice", advice}});
  }
  for (const std::string& name : report.tree.methods) summary["methods"].push_back(printable(name));
  for (const model::Thread& thread : report.profile.threads)
    summary["threadNames"].push_back(printable(thread.name));
  for (const analysis::ThreadGroup& group : report.thread_groups) {
    summary["threadGroups"].push_back(
        {{"title", group_title(group)}, {"kind", kind_name(group.kind)}, {"threads", group.threads}});
  }
  return summary.dump();
}

std::string page_tree(const analysis::Report& report) {
  std::string bytes;
  put_nodes(bytes, report.tree);
  put_leaves(bytes, leaves_of(report));
  return bytes;
}

}  // namespace vmscope::views
