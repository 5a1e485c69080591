#pragma once

#include <optional>
#include <vector>

#include "model/weighted_stacks.h"

namespace vmscope::analysis {

/// A time in which one thread kept its state and its stack.
struct WallStretch {
  Nanos start{};
  Nanos duration{};
  model::ThreadId thread{};
  model::ThreadState state{};
  model::StackId stack{};
};

/// In the order of the `wall` event's rows, so each thread's are in order of time. None is empty.
std::vector<WallStretch> wall_stretches(const model::Profile& profile);

/// All locks of one class that are used in one way.
struct LockClass {
  model::FunctionId name{};
  bool is_monitor = false;

  static LockClass of(uint32_t category) { return {model::FunctionId{category / 2}, category % 2 != 0}; }
  uint32_t category() const { return model::index(name) * 2 + (is_monitor ? 1 : 0); }
};

enum class StackEvent : uint8_t {
  kCpu,
  kWall,        ///< Its categories are thread states.
  kLock,        ///< Time waited, by the waiter's stack. Its categories are those of LockClass.
  kLockHolder,  ///< The same time and categories, by the holder's stack.
};

/// Nothing if the event was not recorded.
std::optional<model::WeightedStacks> event_stacks(const model::Profile& profile, StackEvent event);

}  // namespace vmscope::analysis
