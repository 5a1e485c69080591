#pragma once

#include <optional>
#include <vector>

#include "analysis/waiting.h"

namespace vmscope::analysis {

/// One thread's states over time.
struct Lane {
  /// One stretch, or several brief ones that follow each other without a gap. `states` sums to its length.
  struct Span {
    Nanos start{};
    StateTimes states{};
    model::StackId stack{};  ///< Of the longest stretch.
    bool is_merged = false;
  };

  model::ThreadId thread{};
  std::optional<Nanos> start, end;  ///< Nothing if it lies outside the profile, or was not recorded.
  std::vector<Span> spans;
};

struct LaneLimits {
  size_t lanes = 5'000;
  size_t spans = 200'000;  ///< In all, but never fewer than one for each lane.
};

struct Lanes {
  /// In the order of the wall groups, then the threads that no look has caught.
  std::vector<Lane> lanes;
  size_t left_out = 0;
  Nanos resolution{};  ///< Stretches are merged into spans of at most this length.
};

Lanes thread_lanes(const model::Profile& profile, const std::vector<WallGroup>& groups,
                   LaneLimits limits = {});

}  // namespace vmscope::analysis
