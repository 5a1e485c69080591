#include "analysis/coverage.h"

#include <cmath>

namespace vmscope::analysis {

double share(Nanos part, Nanos whole) {
  return whole == Nanos{} ? 0 : std::chrono::duration<double, std::nano>(part) / whole;
}

double sampling_margin(double squares) {
  // The variance of a share p is p(1-p) times `squares`. It is largest at p = 0.5.
  constexpr double kDeviationsFor95Percent = 1.96;
  return kDeviationsFor95Percent * 0.5 * std::sqrt(squares);
}

Coverage measure_coverage(const model::Profile& profile, const std::vector<ThreadTime>& threads) {
  Coverage coverage{.process_cpu = profile.totals.process_cpu,
                    .samples = profile.cpu_samples.size(),
                    .lost_samples = profile.totals.lost_samples};
  for (const ThreadTime& thread : threads) {
    coverage.sampled_cpu += thread.cpu;
    coverage.incomplete_stacks += thread.incomplete_stacks;
    coverage.truncated_stacks += thread.truncated_stacks;
  }

  double squares = 0;
  for (const model::CpuSample& sample : profile.cpu_samples) {
    squares += std::pow(share(sample.weight, coverage.sampled_cpu), 2);
  }
  if (squares > 0) coverage.margin = sampling_margin(squares);
  return coverage;
}

}  // namespace vmscope::analysis
