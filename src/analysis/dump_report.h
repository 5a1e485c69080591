#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/blocking.h"

namespace vmscope::analysis {

/// The thread's name, or for a virtual thread without one `virtual thread #21`.
std::string thread_label(const model::DumpedThread& thread);

/// Whether it is a virtual thread that waits, and keeps its carrier from running others.
bool is_pinned(const model::Profile& profile, const model::DumpedThread& thread);

struct AnalysedDump {
  const model::ThreadDump& dump;
  Blocking blocking;
  /// The selected threads, all that block them, and their carriers.
  std::vector<bool> is_shown;
  std::vector<uint32_t> shown;

  /// A deadlock's members are all shown, or none.
  std::vector<std::span<const uint32_t>> shown_deadlocks() const;
  /// The shown threads that want a lock.
  size_t waiter_count() const;
};

/// Threads of one pool that have the same stack and state.
struct StackGroup {
  std::string name;  ///< The members' own label if they share one, else a pattern.
  std::vector<uint32_t> threads;
};

/// In the order of their first members.
std::vector<StackGroup> group_by_stack(const model::ThreadDump& dump, std::span<const uint32_t> threads);

/// What the shown threads did from one dump to the next.
struct Series {
  struct Cpu {
    const model::DumpedThread* thread;
    Nanos used;  ///< Between the first and the last dump that have the thread.
  };

  /// Threads of the last dump that have a stack, and the same stack and state in every other dump.
  std::vector<uint32_t> unmoved;
  std::vector<Cpu> cpu;  ///< By falling time. Only threads for which two dumps tell it.
};

/// Refers to the profile, which must outlive it.
struct DumpReport {
  /// `selection` is a part of a thread's label. Throws Error if there is no dump, or no such thread.
  explicit DumpReport(const model::Profile& source, std::optional<std::string> selection = {});

  const model::Profile& profile;
  std::optional<std::string> selected_name;
  std::vector<AnalysedDump> dumps;
  /// The dump with most deadlocks, then most waiters. Of equals, the last.
  size_t worst = 0;
  std::optional<Series> series;  ///< For more than one dump.
};

}  // namespace vmscope::analysis
