#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace vmscope::formats::thread_dump {

/// Turns what a reader finds, in the order of the text, into a profile's dumps.
class Builder {
 public:
  /// For `set_state`, where a dump has no state but the stack tells it.
  static constexpr std::string_view kStateFromStack = "?";

  explicit Builder(model::Profile& profile) : profile_(profile) {}

  /// The dump being built. Its `time` is since the Unix epoch.
  model::ThreadDump& dump() { return dump_; }
  void set_runtime(std::string_view runtime);
  void mount(uint64_t carrier_id, uint64_t virtual_id) { mounts_.emplace_back(carrier_id, virtual_id); }
  /// Drops a dump that has no thread.
  void end_dump();

  /// Ends the thread before it. The members below need a thread.
  void begin_thread(model::DumpedThread thread);
  model::DumpedThread& thread() { return dump_.threads.back(); }
  /// `RUNNABLE`, `TIMED_WAITING (parking)`
  void set_state(std::string_view words) { state_ = words; }
  /// Newest first, as `parse_frame` takes them.
  void add_frame(std::string_view text);
  size_t frame_count() const { return frames_.size(); }
  void mark_incomplete() { frames_.push_back(profile_.frames.intern_marker(model::marker::kIncomplete)); }

  void note(std::string sentence) { profile_.notes.push_back(std::move(sentence)); }
  /// Moves the dumps that have ended into the profile, and returns their number.
  size_t finish();

 private:
  struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };

  void end_thread();
  void resolve_state(model::DumpedThread& thread) const;
  std::string_view state_from_stack(const model::DumpedThread& thread) const;
  void link_carriers();

  model::Profile& profile_;
  boost::unordered_flat_map<std::string, model::FrameId, TextHash, std::equal_to<>> known_frames_;
  std::vector<model::ThreadDump> ended_;
  model::ThreadDump dump_;
  std::vector<std::pair<uint64_t, uint64_t>> mounts_;
  std::string state_;
  std::vector<model::FrameId> frames_;
};

}  // namespace vmscope::formats::thread_dump
