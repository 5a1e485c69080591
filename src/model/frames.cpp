#include "model/frames.h"

namespace vmscope::model {

size_t Frames::Hash::operator()(const Function& function) const {
  return std::hash<std::string>()(function.name);
}

size_t Frames::Hash::operator()(const Frame& frame) const {
  return uint64_t{index(frame.function)} << 32 ^ uint64_t { frame.line } << 4 ^ index(frame.kind);
}

FunctionId Frames::intern(const Function& function) {
  const auto [entry, added] = function_ids_.try_emplace(function);
  if (added) entry->second = functions_.add(function);
  return entry->second;
}

FrameId Frames::intern(const Frame& frame) {
  const auto [entry, added] = frame_ids_.try_emplace(frame);
  if (added) entry->second = frames_.add(frame);
  return entry->second;
}

FrameId Frames::intern_marker(std::string_view name) {
  return intern(Frame{.function = intern(Function{.name = std::string(name)}), .kind = FrameKind::kMarker});
}

}  // namespace vmscope::model
