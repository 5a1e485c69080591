#include "analysis/dump_report.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/threads.h"
#include "os/error.h"

namespace vmscope::analysis {
namespace {

using model::DumpedThread;
using model::ThreadState;

AnalysedDump analyse(const model::Profile& profile, const model::ThreadDump& dump,
                     const std::optional<std::string>& selection) {
  AnalysedDump result{dump, find_blocking(profile, dump), std::vector<bool>(dump.threads.size(), !selection)};
  for (uint32_t i = 0; selection && i < dump.threads.size(); ++i) {
    if (thread_label(dump.threads[i]).find(*selection) == std::string::npos) continue;
    for (std::optional<uint32_t> next = i; next && !result.is_shown[*next];
         next = result.blocking.blocked_by(*next)) {
      result.is_shown[*next] = true;
    }
  }
  for (uint32_t i = 0; i < dump.threads.size(); ++i) {
    if (result.is_shown[i] && dump.threads[i].carrier) result.is_shown[*dump.threads[i].carrier] = true;
  }
  for (uint32_t i = 0; i < dump.threads.size(); ++i) {
    if (result.is_shown[i]) result.shown.push_back(i);
  }
  return result;
}

/// Threads get renamed, so the name counts only where there is no Java id.
using Identity = std::tuple<uint64_t, uint32_t, std::string_view>;

Identity identity(const DumpedThread& thread) {
  return {thread.java_id.value_or(0), thread.is_virtual ? 0 : thread.os_id.value_or(0),
          thread.java_id ? std::string_view() : thread.name};
}

Series follow_threads(const std::vector<AnalysedDump>& dumps) {
  struct History {
    const DumpedThread* first;
    const DumpedThread* last = nullptr;
    size_t dumps_in_place = 0;
    bool is_shown = false;
  };
  std::vector<History> histories;
  boost::unordered_flat_map<Identity, size_t> positions;
  for (const AnalysedDump& analysed : dumps) {
    for (uint32_t i = 0; i < analysed.dump.threads.size(); ++i) {
      const DumpedThread& thread = analysed.dump.threads[i];
      const auto [position, is_new] = positions.try_emplace(identity(thread), histories.size());
      if (is_new) histories.push_back({&thread});
      History& history = histories[position->second];
      history.last = &thread;
      history.is_shown |= analysed.is_shown[i];
      if (thread.stack == history.first->stack && thread.state == history.first->state)
        ++history.dumps_in_place;
    }
  }

  Series series;
  for (const uint32_t i : dumps.back().shown) {
    const DumpedThread& thread = dumps.back().dump.threads[i];
    if (thread.stack != model::Stacks::kEmpty &&
        histories[positions.at(identity(thread))].dumps_in_place == dumps.size()) {
      series.unmoved.push_back(i);
    }
  }
  for (const History& history : histories) {
    if (history.is_shown && history.first != history.last && history.first->cpu &&
        history.last->cpu >= history.first->cpu) {
      series.cpu.push_back({history.last, *history.last->cpu - *history.first->cpu});
    }
  }
  std::ranges::stable_sort(series.cpu, std::greater(), &Series::Cpu::used);
  return series;
}

}  // namespace

std::string thread_label(const DumpedThread& thread) {
  if (!thread.name.empty() || !thread.java_id) return thread.name;
  return fmt::format("{}thread #{}", thread.is_virtual ? "virtual " : "", *thread.java_id);
}

bool is_pinned(const model::Profile& profile, const DumpedThread& thread) {
  if (!thread.is_virtual || thread.state == ThreadState::kRunning || thread.state == ThreadState::kNative)
    return false;
  if (thread.carrier && thread.state != ThreadState::kUnknown) return true;
  // JDK 21's Thread.dump_to_file tells neither state nor carrier.
  if (thread.stack == model::Stacks::kEmpty) return false;
  const model::StackId caller = profile.stacks.parent(thread.stack);
  return caller != model::Stacks::kEmpty &&
         profile.frames.name(profile.stacks.leaf(caller)) == "java.lang.VirtualThread.parkOnCarrierThread";
}

std::vector<std::span<const uint32_t>> AnalysedDump::shown_deadlocks() const {
  std::vector<std::span<const uint32_t>> cycles;
  for (const std::vector<uint32_t>& cycle : blocking.deadlocks) {
    if (std::ranges::all_of(cycle, [&](uint32_t member) { return is_shown[member]; }))
      cycles.emplace_back(cycle);
  }
  return cycles;
}

size_t AnalysedDump::waiter_count() const {
  return std::ranges::count_if(shown, [&](uint32_t i) { return blocking.threads[i].wants.has_value(); });
}

std::vector<StackGroup> group_by_stack(const model::ThreadDump& dump, std::span<const uint32_t> threads) {
  std::vector<std::string> labels;
  for (const uint32_t i : threads) labels.push_back(thread_label(dump.threads[i]));
  const std::vector<std::string> patterns = pool_patterns({labels.begin(), labels.end()});

  std::vector<StackGroup> groups;
  boost::unordered_flat_map<std::tuple<model::StackId, ThreadState, bool, bool, std::string_view>, size_t>
      positions;
  for (size_t i = 0; i < threads.size(); ++i) {
    const DumpedThread& thread = dump.threads[threads[i]];
    const auto [position, is_new] = positions.try_emplace(
        {thread.stack, thread.state, thread.has_timeout, thread.is_virtual, patterns[i]}, groups.size());
    if (is_new) groups.push_back({.name = labels[i]});
    StackGroup& group = groups[position->second];
    if (group.name != labels[i]) group.name = patterns[i];
    group.threads.push_back(threads[i]);
  }
  return groups;
}

DumpReport::DumpReport(const model::Profile& source, std::optional<std::string> selection)
    : profile(source), selected_name(std::move(selection)) {
  if (profile.dumps.empty()) {
    throw Error("the source holds no thread dump",
                "Name a file from `jstack -l PID`, or a recording that has the thread event.");
  }
  std::tuple<size_t, size_t, bool> worst_trouble;
  for (const model::ThreadDump& dump : profile.dumps) {
    const AnalysedDump& added = dumps.emplace_back(analyse(profile, dump, selected_name));
    const std::tuple trouble(added.shown_deadlocks().size(), added.waiter_count(), !added.shown.empty());
    if (trouble < worst_trouble) continue;
    worst_trouble = trouble;
    worst = dumps.size() - 1;
  }
  if (selected_name && dumps[worst].shown.empty()) {
    throw Error(fmt::format("no thread has \"{}\" in its name", *selected_name),
                "Case matters. Leave out --thread to see the names.");
  }
  if (dumps.size() > 1) series = follow_threads(dumps);
}

}  // namespace vmscope::analysis
