#include "analysis/threads.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <cctype>
#include <tuple>

namespace vmscope::analysis {
namespace {

using model::Table;
using model::ThreadId;

constexpr size_t kHottestMethods = 3;
constexpr size_t kMostPoolsKeptApart = 4;

struct Patterns {
  std::string pool;    ///< The last serial number is `*`.
  std::string family;  ///< Every serial number is `*`.
};

/// Digits that follow a letter are part of a word (`C2 CompilerThread0`), unless they end the name.
Patterns patterns_of(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  Patterns patterns{.pool = std::string(name)};
  size_t copied = 0;
  for (size_t start = 0, end = 0; (start = name.find_first_of(kDigits, end)) != std::string_view::npos;) {
    end = std::min(name.find_first_not_of(kDigits, start), name.size());
    if (start > 0 && end < name.size() && std::isalpha(static_cast<unsigned char>(name[start - 1])) != 0)
      continue;
    patterns.pool = std::string(name).replace(start, end - start, "*");
    patterns.family.append(name.substr(copied, start - copied)).append("*");
    copied = end;
  }
  patterns.family += name.substr(copied);
  return patterns;
}

void add_cpu_times(const model::Profile& profile, const CallTree& tree, std::vector<ThreadGroup>& groups) {
  Table<ThreadId, ThreadGroup*> group_of(profile.threads.size());
  for (ThreadGroup& group : groups) {
    for (const ThreadId thread : group.threads) group_of[thread] = &group;
  }
  boost::unordered_flat_map<std::pair<ThreadGroup*, MethodId>, Nanos> self_times;
  for (size_t i = 0; i < profile.cpu_samples.size(); ++i) {
    const model::CpuSample& sample = profile.cpu_samples[i];
    self_times[{group_of[sample.thread], tree.nodes[tree.sample_nodes[i]].method}] += sample.weight;
  }
  for (const auto& [key, self] : self_times) {
    key.first->cpu += self;
    key.first->hottest_methods.push_back({key.second, self});
  }
  for (ThreadGroup& group : groups) {
    std::ranges::sort(group.hottest_methods, [&](const ThreadGroup::Method& a, const ThreadGroup::Method& b) {
      return std::tie(b.self, tree.methods[a.method]) < std::tie(a.self, tree.methods[b.method]);
    });
    group.hottest_methods.resize(std::min(group.hottest_methods.size(), kHottestMethods));
  }
}

/// The stacks that start with a marker: one range of nodes.
struct MarkedStacks {
  NodeId begin{};
  NodeId end{};

  MarkedStacks(const CallTree& tree, std::string_view marker) {
    tree.for_each_child(CallTree::kRoot, [&](NodeId child) {
      const CallTree::Node& node = tree.nodes[child];
      if (node.kind != model::FrameKind::kMarker || tree.methods[node.method] != marker) return;
      begin = child;
      end = node.end;
    });
  }
  bool contains(NodeId node) const { return begin <= node && node < end; }
};

}  // namespace

std::vector<std::string> pool_patterns(const std::vector<std::string_view>& names) {
  std::vector<Patterns> patterns;
  boost::unordered_flat_map<std::string, boost::unordered_flat_set<std::string>> pools_by_family;
  for (const std::string_view name : names) {
    const auto& [pool, family] = patterns.emplace_back(patterns_of(name));
    pools_by_family[family].insert(pool);
  }
  std::vector<std::string> chosen;
  for (auto& [pool, family] : patterns)
    chosen.push_back(std::move(pools_by_family[family].size() > kMostPoolsKeptApart ? family : pool));
  return chosen;
}

std::vector<ThreadGroup> form_groups(const model::Profile& profile, const std::vector<ThreadId>& threads) {
  std::vector<std::string_view> names;
  for (const ThreadId thread : threads) names.emplace_back(profile.threads[thread].name);
  const std::vector<std::string> patterns = pool_patterns(names);

  std::vector<ThreadGroup> groups;
  boost::unordered_flat_map<std::pair<model::ThreadKind, std::string>, size_t> positions;
  for (size_t i = 0; i < threads.size(); ++i) {
    const model::Thread& thread = profile.threads[threads[i]];
    const std::string& pattern = patterns[i];
    const auto [position, added] = positions.try_emplace({thread.kind, pattern}, groups.size());
    if (added) groups.push_back({.name = thread.name, .kind = thread.kind});
    ThreadGroup& group = groups[position->second];
    if (group.name != thread.name) group.name = pattern;
    group.threads.push_back(threads[i]);
  }
  return groups;
}

std::vector<ThreadTime> thread_times(const model::Profile& profile, const CallTree& tree) {
  const MarkedStacks incomplete(tree, model::marker::kIncomplete);
  const MarkedStacks truncated(tree, model::marker::kTruncated);
  std::vector<ThreadTime> threads(profile.threads.size());
  for (size_t i = 0; i < profile.cpu_samples.size(); ++i) {
    const model::CpuSample& sample = profile.cpu_samples[i];
    ThreadTime& time = threads[model::index(sample.thread)];
    time.thread = sample.thread;
    time.cpu += sample.weight;
    ++time.samples;
    if (incomplete.contains(tree.sample_nodes[i])) ++time.incomplete_stacks;
    if (truncated.contains(tree.sample_nodes[i])) ++time.truncated_stacks;
  }
  std::erase_if(threads, [](const ThreadTime& time) { return time.samples == 0; });
  std::ranges::stable_sort(threads, std::greater(), &ThreadTime::cpu);
  return threads;
}

std::vector<ThreadGroup> group_threads(const model::Profile& profile, const CallTree& tree,
                                       const std::vector<ThreadTime>& threads) {
  std::vector<ThreadId> ids;
  for (const ThreadTime& time : threads) ids.push_back(time.thread);
  std::vector<ThreadGroup> groups = form_groups(profile, ids);
  add_cpu_times(profile, tree, groups);
  std::ranges::stable_sort(groups, std::greater(), &ThreadGroup::cpu);
  return groups;
}

}  // namespace vmscope::analysis
