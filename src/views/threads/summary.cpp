#include "views/threads/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "views/text.h"
#include "views/threads/dump_lines.h"

namespace vmscope::views {
namespace {

using analysis::AnalysedDump;
using analysis::StackGroup;
using model::DumpedThread;
using model::ThreadState;

constexpr size_t kMostGroups = 30;
constexpr size_t kMostRows = 10;
constexpr size_t kGroupRows = 6;

/// `2 deadlocks; main blocks 40 threads`
std::string verdict(const AnalysedDump& analysed) {
  if (analysed.dump.locks == model::ThreadDump::Locks::kNone)
    return "who blocks whom is unknown: this dump lists no locks, and `jstack -l PID` does";
  const size_t deadlocks = analysed.shown_deadlocks().size();
  std::string text = deadlocks > 0 ? format_count(deadlocks, "deadlock") : "no deadlock found";
  if (const size_t waiters = analysed.waiter_count(); waiters > 0)
    text += fmt::format("; {} waiting for a lock", format_count(waiters, "thread"));
  for (const analysis::Blocking::Root& root : analysed.blocking.roots) {
    if (!root.thread || !analysed.is_shown[*root.thread]) continue;
    const std::string name = printable(analysis::thread_label(analysed.dump.threads[*root.thread]));
    return fmt::format("{}; {} blocks {}", text, name, format_count(root.behind));
  }
  return text;
}

/// Threads that stand still while they should be working come first.
int idleness(ThreadState state) {
  return state == ThreadState::kRunning   ? 0
         : state == ThreadState::kBlocked ? 1
         : state == ThreadState::kNative  ? 2
                                          : 3;
}

class Summary {
 public:
  Summary(const analysis::DumpReport& report, const Terminal& terminal, bool all)
      : report_(report),
        worst_(report.dumps[report.worst]),
        all_(all || report.selected_name),
        lines_(terminal),
        rows_(report.profile, worst_, lines_, all_) {}

  std::string write() {
    write_head();
    rows_.write_deadlocks();
    rows_.write_blocking_trees();
    write_pinned();
    if (report_.series) write_series(*report_.series);
    write_groups();
    return lines_.take();
  }

 private:
  template <typename Test>
  std::vector<StackGroup> largest_groups(Test is_wanted) const {
    std::vector<uint32_t> threads = worst_.shown;
    std::erase_if(threads, [&](uint32_t i) { return !is_wanted(worst_.dump.threads[i]); });
    std::vector<StackGroup> groups = analysis::group_by_stack(worst_.dump, threads);
    std::ranges::stable_sort(groups, std::greater(),
                             [](const StackGroup& group) { return group.threads.size(); });
    return groups;
  }

  void write_head() {
    std::vector<std::string> origin = {printable(report_.profile.origin.runtime),
                                       dump_date(report_.profile, worst_.dump)};
    if (report_.series)
      origin.push_back(fmt::format("dump {} of {}", report_.worst + 1, report_.dumps.size()));
    std::erase(origin, "");
    if (!origin.empty()) lines_.row("", fmt::to_string(fmt::join(origin, ", ")), kFaint);

    std::map<std::string_view, size_t> by_state;
    size_t virtual_count = 0;
    for (const uint32_t i : worst_.shown) {
      ++by_state[state_words(worst_.dump.threads[i]).plain];
      virtual_count += worst_.dump.threads[i].is_virtual ? 1 : 0;
    }
    std::vector<std::pair<std::string_view, size_t>> counts(by_state.begin(), by_state.end());
    std::ranges::stable_sort(counts, std::greater(), [](const auto& count) { return count.second; });
    std::string text = format_count(worst_.dump.threads.size(), "thread");
    if (report_.selected_name) text = fmt::format("{} of {}", format_count(worst_.shown.size()), text);
    if (virtual_count > 0) text += fmt::format(" ({} virtual)", format_count(virtual_count));
    for (const auto& [state, count] : counts)
      text += fmt::format("{} {} {}", state == counts[0].first ? ":" : ",", format_count(count), state);
    lines_.paragraph("", text);

    lines_.paragraph("", dump_verdict(worst_), kStrong);
    const auto owner_is_not_told = [](const analysis::WantedLock& lock) {
      return lock.owner == analysis::WantedLock::Owner::kNotTold;
    };
    if (std::ranges::any_of(worst_.blocking.locks, owner_is_not_told)) {
      lines_.paragraph(
          "Note: ",
          "This dump lacks owners of java.util.concurrent locks, so a chain may go further than is "
          "shown. `jstack -l PID` lists them.");
    }
    for (const std::string& note : report_.profile.notes) lines_.paragraph("Note: ", printable(note));
  }

  void write_pinned() {
    const std::vector<StackGroup> groups = largest_groups(
        [&](const DumpedThread& thread) { return analysis::is_pinned(report_.profile, thread); });
    if (groups.empty()) return;
    lines_.heading("Pinned virtual threads", " (each keeps its carrier while it waits)");
    rows_.write_first(2, groups, kMostRows, "group", [&](const StackGroup& group) {
      const auto carrier = worst_.dump.threads[group.threads[0]].carrier;
      const std::string on = carrier && group.threads.size() == 1 ? " on " + rows_.label(*carrier) : "";
      lines_.row("  ", DumpLines::title(group) + on + rows_.place(group.threads[0]));
    });
  }

  void write_series(const analysis::Series& series) {
    lines_.heading("Dumps");
    rows_.write_first(2, report_.dumps, kMostRows, "dump", [&](const AnalysedDump& analysed) {
      const std::string date = dump_date(report_.profile, analysed.dump);
      lines_.row(
          fmt::format("{:>4}  {}", &analysed - report_.dumps.data() + 1, date.empty() ? "" : date + "  "),
          fmt::format("{}; {}", format_count(analysed.shown.size(), "thread"), verdict(analysed)));
    });

    const AnalysedDump& last = report_.dumps.back();
    const DumpLines last_rows(report_.profile, last, lines_, all_);
    std::vector<StackGroup> groups = analysis::group_by_stack(last.dump, series.unmoved);
    std::ranges::stable_sort(groups, {}, [&](const StackGroup& group) {
      return std::pair(idleness(last.dump.threads[group.threads[0]].state), SIZE_MAX - group.threads.size());
    });
    lines_.heading("Never moved", fmt::format(" ({} with the same stack in every dump)",
                                              format_count(series.unmoved.size(), "thread")));
    rows_.write_first(2, groups, kMostRows, "group", [&](const StackGroup& group) {
      const uint32_t thread = group.threads[0];
      lines_.row("  ", fmt::format("{} ({}){}", DumpLines::title(group), last_rows.state(thread),
                                   last_rows.place(thread)));
    });

    std::vector<analysis::Series::Cpu> busy = series.cpu;
    std::erase_if(busy, [](const analysis::Series::Cpu& cpu) { return cpu.used == Nanos(); });
    lines_.heading("CPU between the dumps", series.cpu.empty() ? " (they do not tell)"
                                            : busy.empty()     ? " (none)"
                                                               : "");
    rows_.write_first(2, busy, kMostRows, "thread", [&](const analysis::Series::Cpu& cpu) {
      lines_.row(fmt::format("{:>12}  ", format_duration(cpu.used)),
                 printable(analysis::thread_label(*cpu.thread)));
    });
  }

  void write_groups() {
    const auto has_stack = [](const DumpedThread& thread) { return thread.stack != model::Stacks::kEmpty; };
    const std::vector<StackGroup> groups = largest_groups(has_stack);
    if (!groups.empty())
      lines_.heading("Threads by stack", all_ ? "" : " (--all shows every group and frame)");
    rows_.write_first(2, groups, kMostGroups, "group", [&](const StackGroup& group) {
      lines_.row("  ", fmt::format("{} ({})", DumpLines::title(group), rows_.state(group.threads[0])),
                 kStrong);
      rows_.write_stack(6, group.threads[0], kGroupRows);
    });

    std::vector<std::string> titles;
    for (const StackGroup& group : largest_groups(std::not_fn(has_stack)))
      titles.push_back(DumpLines::title(group));
    if (titles.empty()) return;
    lines_.heading("Without a stack");
    lines_.paragraph("  ", fmt::to_string(fmt::join(titles, ", ")));
  }

  const analysis::DumpReport& report_;
  const AnalysedDump& worst_;
  bool all_;
  Lines lines_;
  DumpLines rows_;
};

}  // namespace

std::string dump_verdict(const AnalysedDump& analysed) {
  std::string answer = verdict(analysed) + '.';
  if (answer[0] >= 'a') answer[0] += 'A' - 'a';
  return answer;
}

std::string threads_summary(const analysis::DumpReport& report, const Terminal& terminal, bool all) {
  return Summary(report, terminal, all).write();
}

}  // namespace vmscope::views
