#pragma once

#include <algorithm>

#include "views/lines.h"
#include "views/threads/wording.h"

namespace vmscope::views {

/// The rows about one dump that several parts of the summary have. `indent` counts columns.
class DumpLines {
 public:
  /// With `all`, no list or stack is cut short.
  DumpLines(const model::Profile& profile, const analysis::AnalysedDump& analysed, Lines& lines, bool all)
      : profile_(profile), analysed_(analysed), lines_(lines), all_(all) {}

  /// Each writes nothing if there is nothing to tell.
  void write_deadlocks();
  void write_blocking_trees();

  /// `main`, `500 x worker-*`
  static std::string title(const analysis::StackGroup& group);
  std::string label(uint32_t thread) const;
  /// `parked`, `virtual, blocked`
  std::string state(uint32_t thread) const;
  /// ` at` and the frame of the stack's analysis::StackPlace from `depth` down; empty without frames.
  std::string place(uint32_t thread, uint32_t depth = 0) const;
  void write_stack(size_t indent, uint32_t thread, size_t most_rows);

  /// Writes the first `most` items, and says how many are left out.
  template <typename List, typename Write>
  void write_first(size_t indent, const List& list, size_t most, std::string_view noun, Write write) {
    const size_t count = all_ || list.size() == most + 1 ? list.size() : std::min(most, list.size());
    for (size_t i = 0; i < count; ++i) write(list[i]);
    if (count < list.size()) write_left_out(indent, list.size() - count, noun);
  }

 private:
  void write_left_out(size_t indent, size_t count, std::string_view noun);
  void write_held_locks(size_t indent, uint32_t holder);
  void write_waiters(size_t indent, const analysis::WantedLock& lock);

  const model::Profile& profile_;
  const analysis::AnalysedDump& analysed_;
  Lines& lines_;
  bool all_;
};

}  // namespace vmscope::views
