#include "views/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>

#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Coverage;
using analysis::share;

/// Below this, chance moves no figure by enough to mislead.
constexpr double kMarginWorthStating = 0.005;

std::string recording_text(const model::Profile& profile) {
  const model::Origin& origin = profile.origin;
  std::string text = format_duration(profile.totals.duration);
  if (origin.start > Nanos{}) {
    const std::time_t start = std::chrono::duration_cast<std::chrono::seconds>(origin.start).count();
    text += fmt::format(" from {:%F %T} UTC", fmt::gmtime(start));
  }
  text += fmt::format(", a sample every {} of CPU", format_duration(origin.cpu_interval));
  if (!origin.engine.empty()) text += fmt::format(" ({})", printable(origin.engine));
  return text;
}

std::string cpu_text(const Coverage& coverage, Nanos duration) {
  const std::string sampled = format_duration(coverage.sampled_cpu);
  if (coverage.process_cpu == Nanos{}) return fmt::format("{} in the samples", sampled);
  std::string text = fmt::format("{} used", format_duration(coverage.process_cpu));
  if (duration > Nanos{}) text += fmt::format(" ({:.2f} cores)", share(coverage.process_cpu, duration));
  return fmt::format("{}; the samples cover {} ({})", text, sampled,
                     format_percent(share(coverage.sampled_cpu, coverage.process_cpu)));
}

std::string margin_text(const Coverage& coverage) {
  return fmt::format("a share may be off by {:.1f} points (95% confidence)", 100 * coverage.margin);
}

std::string samples_text(const Coverage& coverage) {
  std::string text =
      fmt::format("{} kept, {} lost, {}", format_count(coverage.samples), format_count(coverage.lost_samples),
                  format_count(coverage.incomplete_stacks, "incomplete stack"));
  if (coverage.truncated_stacks > 0)
    text += ", " + format_count(coverage.truncated_stacks, "truncated stack");
  return text;
}

std::string looks_text(Nanos interval, Nanos duration) {
  const double margin = analysis::sampling_margin(std::min(share(interval, duration), 1.0));
  std::string text = fmt::format("wall and lock times come from a look at all threads about every {}",
                                 format_duration(interval));
  if (margin >= kMarginWorthStating)
    text += fmt::format("; one thread's may be off by about {} (95% confidence)",
                        format_duration(std::chrono::duration_cast<Nanos>(margin * duration)));
  return text;
}

struct Describe {
  const analysis::CallTree& tree;
  const Coverage& coverage;

  FindingText operator()(const analysis::Deadlocks& finding) const {
    constexpr size_t kNamed = 4;
    const std::vector<std::string>& first = finding.cycles.front();
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(first.size(), kNamed); ++i) names.push_back(printable(first[i]));
    if (first.size() > kNamed) names.push_back(format_count(first.size() - kNamed) + " more");
    return {fmt::format("The last thread dump has {}", format_count(finding.cycles.size(), "deadlock")),
            fmt::format("{} wait for each other's locks: {}.",
                        finding.cycles.size() > 1 ? "In the first, these threads" : "These threads",
                        fmt::join(names, ", ")),
            "`vmscope threads FILE` shows the locks and the stacks."};
  }

  FindingText operator()(analysis::TooFewSamples /*finding*/) const {
    const std::string advice = "Record for longer or under load, or sample more often, as with -i 1ms.";
    if (coverage.samples == 0) {
      return {"No CPU samples", "A thread is sampled only while it runs on a CPU.", advice};
    }
    return {"Too few samples to trust the shares",
            fmt::format("With {}, {}.", format_count(coverage.samples, "sample"), margin_text(coverage)),
            advice};
  }

  FindingText operator()(analysis::LostSamples /*finding*/) const {
    return {"Samples were lost",
            fmt::format("{} of {} could not be stored, so the busiest moments may be under-represented.",
                        format_count(coverage.lost_samples),
                        format_count(coverage.lost_samples + coverage.samples, "sample")),
            "Sample less often with a longer -i, or leave a core free for vmscope."};
  }

  FindingText operator()(analysis::BrokenStacks /*finding*/) const {
    return {
        "Many stacks lack their callers",
        fmt::format("Of {}, {} are incomplete and {} truncated, so the totals of their callers are too low.",
                    format_count(coverage.samples, "stack"), format_count(coverage.incomplete_stacks),
                    format_count(coverage.truncated_stacks)),
        "Truncated stacks are too deep for the engine: record with the agent, at the default interval. "
        "Incomplete ones mostly come from classes that are unloaded within milliseconds, or from native code "
        "that switches stacks."};
  }

  FindingText operator()(analysis::UncoveredCpu /*finding*/) const {
    const Nanos uncovered = coverage.process_cpu - coverage.sampled_cpu;
    return {fmt::format("{} of the CPU time is in no sample",
                        format_percent(share(uncovered, coverage.process_cpu))),
            fmt::format("The process used {}, and the samples stand for {}. Shares are of the sampled part.",
                        format_duration(coverage.process_cpu), format_duration(coverage.sampled_cpu)),
            "Usual causes are lost samples, threads that end within one interval, and kernel time, which "
            "--no-agent sees only with privileges. Record with the agent, or with another -i."};
  }

  FindingText operator()(const analysis::DominantMethod& finding) const {
    std::string evidence =
        fmt::format("It was the running method for {} of the {} sampled.", format_duration(finding.time.self),
                    format_duration(coverage.sampled_cpu));
    std::vector<std::string> callers;
    for (const analysis::MethodId caller : finding.callers)
      callers.push_back(printable(tree.methods[caller]));
    if (!callers.empty()) evidence += fmt::format(" Mostly called from {}.", fmt::join(callers, " <- "));
    return {fmt::format("{} takes {} of the sampled CPU time", printable(tree.methods[finding.time.method]),
                        format_percent(share(finding.time.self, coverage.sampled_cpu))),
            evidence, "Make it cheaper or call it less often. Start at the nearest code that is yours."};
  }
};

}  // namespace

std::string headline(const model::Origin& origin) {
  std::string text = origin.program.empty() ? "Unnamed program" : origin.program;
  if (origin.pid != 0) text += fmt::format(", pid {}", origin.pid);
  if (!origin.host.empty()) text += " on " + origin.host;
  return printable(text);
}

std::vector<Fact> facts(const analysis::Report& report) {
  const model::Profile& profile = report.profile;
  const Coverage& coverage = report.coverage;
  std::vector<Fact> result;
  if (!profile.origin.runtime.empty()) result.push_back({"Runtime", printable(profile.origin.runtime)});
  result.push_back({"Recorded", recording_text(profile)});
  result.push_back({"CPU", cpu_text(coverage, profile.totals.duration)});
  result.push_back({"Samples", samples_text(coverage)});
  if (coverage.samples > 0 && coverage.margin >= kMarginWorthStating) {
    result.push_back({"Precision", margin_text(coverage)});
  }
  if (const auto interval = analysis::look_interval(profile.activity))
    result.push_back({"Waiting", looks_text(*interval, profile.totals.duration)});
  for (const std::string& note : profile.notes) result.push_back({"Note", printable(note)});
  return result;
}

std::vector<FindingText> finding_texts(const analysis::Report& report) {
  std::vector<FindingText> texts;
  for (const analysis::Finding& finding : report.findings) {
    texts.push_back(std::visit(Describe{report.tree, report.coverage}, finding));
  }
  return texts;
}

std::string_view kind_name(model::ThreadKind kind) {
  constexpr std::array kNames{"application", "compiler", "gc", "vm", "native"};
  static_assert(kNames.size() == model::index(model::kLastThreadKind) + 1);
  return kNames.at(model::index(kind));
}

std::string group_title(const analysis::ThreadGroup& group) {
  const std::string name = group.name.empty() ? "(unnamed)" : printable(group.name);
  return group.threads.size() == 1
             ? name
             : fmt::format("{} ({})", name, format_count(group.threads.size(), "thread"));
}

}  // namespace vmscope::views
