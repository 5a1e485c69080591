#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "analysis/dump_report.h"

/// What the views of thread dumps say alike. All text that they return is printable.
namespace vmscope::views {

/// Takes a long result piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// Hands over and empties `text` once it is worth a write.
inline void drain_if_full(std::string& text, const TextSink& sink) {
  if (text.size() < size_t{1} << 16) return;
  sink(text);
  text.clear();
}

/// Calls `visit(frame, depth)` from the newest frame, at depth 0, to the oldest.
template <typename Visit>
void for_each_frame(const model::Stacks& stacks, model::StackId stack, Visit visit) {
  for (uint32_t depth = 0; stack != model::Stacks::kEmpty; stack = stacks.parent(stack))
    visit(stacks.leaf(stack), depth++);
}

/// Spells each frame only once.
class FrameTexts {
 public:
  using Spell = std::string (*)(const model::Frames&, model::FrameId);

  FrameTexts(const model::Frames& frames, Spell spell)
      : frames_(frames), spell_(spell), texts_(frames.frame_count()) {}

  const std::string& operator[](model::FrameId frame) {
    std::string& text = texts_[frame];
    if (text.empty()) text = spell_(frames_, frame);
    return text;
  }

 private:
  const model::Frames& frames_;
  Spell spell_;
  model::Table<model::FrameId, std::string> texts_;
};

/// `java.util.HashMap.get(HashMap.java:556)`, as in a Java stack trace.
std::string frame_text(const model::Frames& frames, model::FrameId id);

/// `shop.Cache.load:12 in java.lang.Thread.sleep`. A `line` of 0 is left out.
std::string place_text(const model::Frames& frames, model::FunctionId function, uint32_t line,
                       std::optional<model::FunctionId> callee);

/// `monitor java.lang.Object`, `ReentrantLock`. `type` may be empty.
std::string lock_name(std::string_view type, bool is_monitor);

/// The one word that the `wall` event has for a state: `running`, `native`, `blocked`.
std::string_view state_name(model::ThreadState state);

struct StateWords {
  std::string_view java;    ///< `Thread.State`'s name; empty if unknown.
  std::string_view detail;  ///< What jstack puts after that.
  std::string_view status;  ///< What jstack puts in the header.
  std::string_view plain;
};
StateWords state_words(const model::DumpedThread& thread);

/// `2024-05-01 12:00:00` in local time; empty if unknown.
std::string dump_date(const model::Profile& profile, const model::ThreadDump& dump);

}  // namespace vmscope::views
