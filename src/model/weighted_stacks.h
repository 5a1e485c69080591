#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace vmscope::model {

namespace marker {
/// As the only frame: the thread is known, but not where it was.
constexpr std::string_view kUnknownStack = "[unknown stack]";
/// As the only frame: the lock records no owner, or was changing hands.
constexpr std::string_view kUnknownHolder = "[unknown holder]";
}  // namespace marker

struct WeightedStack {
  Nanos weight{};
  std::optional<ThreadId> thread;  ///< Nothing for a lock's unknown holder.
  StackId stack{};
  uint32_t category = 0;  ///< What else the event tells apart, such as the thread's state.
};

/// Any event of a profile as time in stacks, which is all that call trees and exports need to know of it.
struct WeightedStacks {
  Nanos unit{};  ///< What an export counts in.
  std::string_view no_stack = marker::kUnknownStack;
  std::vector<WeightedStack> rows;

  /// The marker to show for a row whose stack is empty.
  std::string_view stand_in(const WeightedStack& row) const {
    return row.thread ? no_stack : marker::kUnknownHolder;
  }
};

/// One row for each CPU sample, in their order.
inline WeightedStacks cpu_stacks(const Profile& profile) {
  WeightedStacks stacks{.unit = profile.origin.cpu_interval, .no_stack = marker::kIncomplete};
  stacks.rows.reserve(profile.cpu_samples.size());
  for (const CpuSample& sample : profile.cpu_samples)
    stacks.rows.push_back({sample.weight, sample.thread, sample.stack});
  return stacks;
}

}  // namespace vmscope::model
