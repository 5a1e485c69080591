#include "analysis/findings.h"

#include "analysis/dump_report.h"

namespace vmscope::analysis {
namespace {

constexpr uint64_t kEnoughSamples = 100;
constexpr double kTolerableLoss = 0.01;
constexpr double kTolerableBroken = 0.05;
constexpr double kTolerableUncovered = 0.10;
/// Every thread ends with up to an interval that no sample covers, which looms large in a short profile.
constexpr std::chrono::milliseconds kNegligibleCpu{100};
constexpr double kDominantShare = 0.20;
constexpr size_t kCallersShown = 4;

bool lost_many(const Coverage& coverage) {
  const auto lost = static_cast<double>(coverage.lost_samples);
  return lost > kTolerableLoss * (lost + static_cast<double>(coverage.samples));
}

bool misses_much(const Coverage& coverage) {
  const Nanos uncovered = coverage.process_cpu - coverage.sampled_cpu;
  return uncovered > kNegligibleCpu && share(uncovered, coverage.process_cpu) > kTolerableUncovered;
}

bool has_many_broken(const Coverage& coverage) {
  const auto broken = static_cast<double>(coverage.incomplete_stacks + coverage.truncated_stacks);
  return broken > kTolerableBroken * static_cast<double>(coverage.samples);
}

bool is_marker(std::string_view name) {
  using namespace model::marker;
  return name == kIncomplete || name == kTruncated || name == kContinuation || name == kUnknownMethod;
}

Deadlocks last_deadlocks(const model::Profile& profile) {
  Deadlocks deadlocks;
  if (profile.dumps.empty()) return deadlocks;
  const model::ThreadDump& dump = profile.dumps.back();
  for (const std::vector<uint32_t>& cycle : find_blocking(profile, dump).deadlocks) {
    std::vector<std::string>& labels = deadlocks.cycles.emplace_back();
    for (const uint32_t member : cycle) labels.push_back(thread_label(dump.threads[member]));
  }
  return deadlocks;
}

}  // namespace

std::vector<Finding> find_findings(const model::Profile& profile, const CallTree& tree,
                                   const std::vector<MethodTime>& hot_methods, const Coverage& coverage) {
  std::vector<Finding> findings;
  if (Deadlocks found = last_deadlocks(profile); !found.cycles.empty())
    findings.emplace_back(std::move(found));
  if (coverage.samples < kEnoughSamples) findings.emplace_back(TooFewSamples{});
  if (lost_many(coverage)) findings.emplace_back(LostSamples{});
  if (misses_much(coverage)) findings.emplace_back(UncoveredCpu{});
  if (has_many_broken(coverage)) findings.emplace_back(BrokenStacks{});
  for (const MethodTime& time : hot_methods) {
    if (share(time.self, coverage.sampled_cpu) - coverage.margin < kDominantShare) break;
    if (is_marker(tree.methods[time.method])) continue;
    findings.emplace_back(DominantMethod{time, main_callers(tree, time.method, kCallersShown)});
  }
  return findings;
}

}  // namespace vmscope::analysis
