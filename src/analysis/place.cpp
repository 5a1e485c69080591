#include "analysis/place.h"

#include <algorithm>
#include <array>

namespace vmscope::analysis {
namespace {

bool is_java_frame(model::FrameKind kind) {
  using enum model::FrameKind;
  return kind != kStub && kind != kVm && kind != kNative && kind != kMarker;
}

bool is_way_to_wait(std::string_view function) {
  constexpr std::array kPrefixes{"java.util.concurrent.locks.", "jdk.internal.misc.Unsafe.park",
                                 "sun.misc.Unsafe.park", "java.lang.Object.wait", "java.lang.Thread.sleep"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return function.starts_with(prefix); });
}

}  // namespace

bool is_in_jdk(std::string_view function) {
  return function.starts_with("java.") || function.starts_with("jdk.") || function.starts_with("sun.");
}

StackPlace stack_place(const model::Profile& profile, model::StackId stack, uint32_t depth) {
  StackPlace in_jdk;
  bool is_telling = false;
  std::optional<model::FunctionId> callee;
  for (uint32_t at = 0; stack != model::Stacks::kEmpty; stack = profile.stacks.parent(stack), ++at) {
    const model::FrameId frame = profile.stacks.leaf(stack);
    if (at < depth || !is_java_frame(profile.frames[frame].kind)) continue;
    const std::string& name = profile.frames.name(frame);
    if (name.find("$$Lambda.") != std::string::npos) continue;  // Generated: it has no source to look at.
    if (!is_in_jdk(name)) return {frame, callee};
    if (!is_telling) {
      is_telling = !is_way_to_wait(name);
      if (is_telling || !in_jdk.frame) in_jdk = {frame, callee};
    }
    callee = profile.frames[frame].function;
  }
  return in_jdk;
}

}  // namespace vmscope::analysis
