#include "views/page_data.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "views/text.h"
#include "views/threads/wording.h"
#include "views/wording.h"

namespace vmscope::views {
namespace {

using analysis::CallTree;
using analysis::NodeId;
using analysis::StackEvent;
using model::index;
using nlohmann::json;

constexpr uint64_t kKindsPerMethod = 16;
static_assert(index(model::kLastFrameKind) == 8, "web/src/kinds.ts must name and colour every kind");

struct Leaf {
  NodeId node;
  model::ThreadId thread;
  uint32_t category;
  Nanos time;
};

std::vector<Leaf> leaves_of(const model::Profile& profile, const model::WeightedStacks& stacks,
                            const CallTree& tree) {
  const auto unknown = static_cast<model::ThreadId>(profile.threads.size());
  std::vector<Leaf> samples;
  for (size_t i = 0; i < stacks.rows.size(); ++i) {
    const model::WeightedStack& row = stacks.rows[i];
    samples.push_back({tree.sample_nodes[i], row.thread.value_or(unknown), row.category, row.weight});
  }
  const auto place = [](const Leaf& leaf) {
    return std::pair(uint64_t{index(leaf.node)} << 32 | index(leaf.thread), leaf.category);
  };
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
  for (const Leaf& leaf : leaves) put(bytes, leaf.category);
  for (const Leaf& leaf : leaves) put(bytes, leaf.time.count());
}

/// The values of a member of the leaves, by falling time.
template <typename Key>
std::vector<Key> heaviest_first(const std::vector<Leaf>& leaves, Key Leaf::*member) {
  boost::unordered_flat_map<Key, Nanos> times;
  for (const Leaf& leaf : leaves) times[leaf.*member] += leaf.time;
  std::vector<Key> keys;
  for (const auto& [key, time] : times) keys.push_back(key);
  std::ranges::sort(keys, {}, [&](Key key) { return std::pair(-times[key], key); });
  return keys;
}

std::string category_label(const model::Profile& profile, StackEvent event, uint32_t category) {
  if (event == StackEvent::kWall) return std::string(state_name(static_cast<model::ThreadState>(category)));
  const auto lock = analysis::LockClass::of(category);
  return lock_name(profile.frames[lock.name].name, lock.is_monitor);
}

json graph_json(const analysis::Report& report, StackEvent event, const std::vector<Leaf>& leaves) {
  const model::Profile& profile = report.profile;
  constexpr std::array kEvents{"cpu", "wall", "lock", "lock-holder"};
  json graph = {{"event", kEvents.at(index(event))}};
  for (const char* list : {"threadGroups", "categories", "idleThreads"}) graph[list] = json::array();

  std::vector<model::ThreadId> threads = heaviest_first(leaves, &Leaf::thread);
  std::erase(threads, static_cast<model::ThreadId>(profile.threads.size()));
  for (const analysis::ThreadGroup& group : analysis::form_groups(profile, threads)) {
    graph["threadGroups"].push_back(
        {{"title", group_title(group)}, {"kind", kind_name(group.kind)}, {"threads", group.threads}});
  }
  if (event == StackEvent::kCpu) return graph;
  for (const uint32_t category : heaviest_first(leaves, &Leaf::category))
    graph["categories"].push_back({{"id", category}, {"label", category_label(profile, event, category)}});
  for (const analysis::WallGroup& group : report.wall_groups) {
    if (event != StackEvent::kWall || !group.is_idle) continue;
    for (const model::ThreadId thread : group.pool.threads) graph["idleThreads"].push_back(thread);
  }
  return graph;
}

}  // namespace

PageData page_data(const analysis::Report& report) {
  json summary = {{"headline", headline(report.profile.origin)}};
  for (const char* list : {"facts", "findings", "methods", "threadNames", "graphs"})
    summary[list] = json::array();
  for (const auto& [label, text] : facts(report))
    summary["facts"].push_back({{"label", label}, {"text", text}});
  for (const auto& [title, evidence, advice] : finding_texts(report)) {
    summary["findings"].push_back({{"title", title}, {"evidence", evidence}, {"advice", advice}});
  }
  for (const std::string& name : report.tree.methods) summary["methods"].push_back(printable(name));
  for (const model::Thread& thread : report.profile.threads)
    summary["threadNames"].push_back(printable(thread.name));

  std::string trees;
  for (const StackEvent event :
       {StackEvent::kCpu, StackEvent::kWall, StackEvent::kLock, StackEvent::kLockHolder}) {
    const auto stacks = analysis::event_stacks(report.profile, event);
    if (!stacks) continue;
    std::optional<CallTree> built;
    const CallTree& tree = event == StackEvent::kCpu
                               ? report.tree
                               : built.emplace(analysis::build_call_tree(report.profile, *stacks));
    const std::vector<Leaf> leaves = leaves_of(report.profile, *stacks, tree);
    summary["graphs"].push_back(graph_json(report, event, leaves));
    put_nodes(trees, tree);
    put_leaves(trees, leaves);
  }
  return {summary.dump(), std::move(trees)};
}

}  // namespace vmscope::views
