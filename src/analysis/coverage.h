#pragma once

#include <vector>

#include "analysis/threads.h"

namespace vmscope::analysis {

/// `part / whole`, or 0 if there is no whole.
double share(Nanos part, Nanos whole);

/// The most by which chance moves a share of samples, with 95% confidence. `squares` is the sum of the
/// squares of the samples' own shares, which is 1/n for equal weights.
double sampling_margin(double squares);

/// How far the CPU samples of a profile can be trusted.
struct Coverage {
  Nanos process_cpu{};  ///< 0 if unknown.
  Nanos sampled_cpu{};  ///< An estimate, so it may exceed `process_cpu` a little.
  uint64_t samples = 0;
  uint64_t lost_samples = 0;
  uint64_t incomplete_stacks = 0;
  uint64_t truncated_stacks = 0;
  /// The most by which chance moves a share of `sampled_cpu`, with 95% confidence: 0.03 is 3 points.
  double margin = 1;
};

Coverage measure_coverage(const model::Profile& profile, const std::vector<ThreadTime>& threads);

}  // namespace vmscope::analysis
