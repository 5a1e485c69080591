#pragma once

#include <variant>
#include <vector>

#include "analysis/coverage.h"
#include "analysis/hot_methods.h"

namespace vmscope::analysis {

/// One method's self time is a large share of all samples, by more than chance explains.
struct DominantMethod {
  MethodTime time;
  std::vector<MethodId> callers;  ///< As `main_callers` gives them.
};

/// In the profile's last thread dump.
struct Deadlocks {
  std::vector<std::vector<std::string>> cycles;  ///< The labels of each one's threads.
};

// The figures behind these are in Coverage.
struct TooFewSamples {};
struct LostSamples {};
struct UncoveredCpu {};
struct BrokenStacks {};

using Finding =
    std::variant<Deadlocks, TooFewSamples, LostSamples, UncoveredCpu, BrokenStacks, DominantMethod>;

/// What stands out. Deadlocks come first, then doubts about the samples, since they qualify the rest.
std::vector<Finding> find_findings(const model::Profile& profile, const CallTree& tree,
                                   const std::vector<MethodTime>& hot_methods, const Coverage& coverage);

}  // namespace vmscope::analysis
