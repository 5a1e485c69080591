#pragma once

#include <optional>
#include <vector>

#include "model/profile.h"

namespace vmscope::analysis {

/// One event of any kind. It points into the profile.
struct ListedEvent {
  std::string_view name;  ///< `cpu`, `wall`, `lock`, `thread_start`, `thread_end` or `thread_rename`
  Nanos time{};
  model::ThreadId thread{};
  std::optional<Nanos> duration;  ///< For a CPU sample, its weight.
  std::optional<model::StackId> stack;
  std::optional<model::ThreadState> state;
  const model::LockWait* wait = nullptr;
  const std::string* thread_name = nullptr;  ///< From then on.
};

struct EventChoice {
  bool cpu = false, wall = false, lock = false, thread = false;
};

/// In order of time.
std::vector<ListedEvent> list_events(const model::Profile& profile, EventChoice choice);

}  // namespace vmscope::analysis
