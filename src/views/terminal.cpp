#include "views/terminal.h"

#include <algorithm>
#include <span>

#include "views/text.h"
#include "views/threads/activity.h"
#include "views/wording.h"

namespace vmscope::views {
namespace {

using analysis::MethodTime;
using analysis::Report;
using analysis::share;

constexpr size_t kSelfRows = 15;
constexpr size_t kTotalRows = 10;
constexpr size_t kThreadRows = 8;
/// A thread's method is listed if it has this much of the thread's time, and the thread this much of all
/// time.
constexpr double kShareWorthARow = 0.02;

std::string figures(std::string_view first, std::string_view second, std::string_view time) {
  return fmt::format("  {:>6}  {:>6}  {:>11}  ", first, second, time);
}

std::string percent(const Report& report, Nanos time) {
  return format_percent(share(time, report.coverage.sampled_cpu));
}

void add_findings(const Report& report, Lines& lines) {
  if (report.findings.empty()) return;
  lines.heading("Findings");
  for (const FindingText& finding : finding_texts(report)) {
    lines.paragraph("  * ", finding.title, kAlert);
    lines.paragraph("    ", finding.evidence);
    lines.paragraph("    ", finding.advice);
  }
}

void add_method(const Report& report, const MethodTime& method, Nanos time, Lines& lines) {
  lines.row(figures(percent(report, method.self), percent(report, method.total), format_duration(time)),
            printable(report.tree.methods[method.method]));
}

void add_methods_by_self(const Report& report, Lines& lines) {
  lines.heading("Hot methods");
  lines.row(figures("Self", "Total", "Self time"), "Method", kFaint);
  size_t count = 0;
  Nanos rest{};
  for (const MethodTime& method : report.methods) {
    if (method.self == Nanos{}) break;
    if (++count <= kSelfRows) {
      add_method(report, method, method.self, lines);
    } else {
      rest += method.self;
    }
  }
  if (count <= kSelfRows) return;
  lines.row(figures(percent(report, rest), "", format_duration(rest)),
            format_count(count - kSelfRows, "more method"), kFaint);
}

void add_methods_by_total(const Report& report, Lines& lines) {
  std::vector<MethodTime> methods = report.methods;
  std::erase_if(methods, [](const MethodTime& method) { return method.only_delegates; });
  std::ranges::stable_sort(methods, std::greater(), &MethodTime::total);
  methods.resize(std::min(methods.size(), kTotalRows));
  lines.heading("With their callees", " (methods that only delegate are left out)");
  lines.row(figures("Self", "Total", "Total time"), "Method", kFaint);
  for (const MethodTime& method : methods) add_method(report, method, method.total, lines);
}

void add_thread_group(const Report& report, const analysis::ThreadGroup& group, Lines& lines) {
  std::string title = group_title(group);
  if (group.kind != model::ThreadKind::kApplication) title += fmt::format(" [{}]", kind_name(group.kind));
  lines.row(figures("", percent(report, group.cpu), format_duration(group.cpu)), title, kStrong);
  if (share(group.cpu, report.coverage.sampled_cpu) < kShareWorthARow) return;
  for (const auto& [method, self] : group.hottest_methods) {
    if (share(self, group.cpu) < kShareWorthARow) break;
    lines.row(figures(percent(report, self), "", format_duration(self)) + "  ",
              printable(report.tree.methods[method]));
  }
}

void add_threads(const Report& report, Lines& lines) {
  const std::span groups(report.thread_groups);
  const size_t shown = std::min(groups.size(), kThreadRows);
  lines.heading("Threads");
  lines.row(figures("Self", "Total", "Time"), "Thread, and its hottest methods", kFaint);
  for (const analysis::ThreadGroup& group : groups.first(shown)) add_thread_group(report, group, lines);

  size_t more = 0;
  Nanos rest{};
  for (const analysis::ThreadGroup& group : groups.subspan(shown)) {
    more += group.threads.size();
    rest += group.cpu;
  }
  if (more == 0) return;
  lines.row(figures("", percent(report, rest), format_duration(rest)), format_count(more, "more thread"),
            kFaint);
}

}  // namespace

std::string terminal_report(const Report& report, const Terminal& terminal) {
  Lines lines(terminal);
  lines.row("", headline(report.profile.origin), kStrong);
  for (const Fact& fact : facts(report)) lines.paragraph(fmt::format("  {:<11}", fact.label), fact.text);
  add_findings(report, lines);
  if (!report.methods.empty()) {
    add_methods_by_self(report, lines);
    add_methods_by_total(report, lines);
    add_threads(report, lines);
  }
  add_wall_time(report, lines);
  add_lock_time(report, lines);
  return lines.take();
}

}  // namespace vmscope::views
