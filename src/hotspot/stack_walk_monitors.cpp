// The part of the walk that finds the monitors in each frame.

#include "hotspot/frame_layout.h"
#include "hotspot/stack_walk.h"

namespace vmscope::hotspot {

using layout::slot;
using machine::kWordSize;

void StackWalk::add_compiled_monitors(const Site& site, uint64_t sp, uint64_t fp, size_t innermost) {
  using Kind = MonitorPlace::Kind;
  for (const MonitorPlace& place : *site.monitors) {
    const uint64_t word = place.kind == Kind::kFrame          ? stack_.word(sp + place.value).value_or(0)
                          : place.kind == Kind::kFramePointer ? fp
                          : place.kind == Kind::kConstant     ? place.value
                                                              : 0;
    context_.monitors->push_back({static_cast<uint32_t>(innermost - first_frame_ + place.frame),
                                  place.is_narrow ? word & UINT32_MAX : word, place.is_narrow,
                                  place.kind == Kind::kConstant, place.is_eliminated});
  }
}

void StackWalk::add_interpreted_monitors(uint64_t fp) {
  constexpr uint64_t kMonitorSize = 2 * kWordSize;  // A lock word, then the object.
  const uint64_t end = slot(fp, layout::monitor_top_slot(context_.feature_version));
  if (end < registers_.sp() || out_.size() == first_frame_) return;
  // From JDK 22 on the slot counts words from the frame pointer, and is negative.
  const uint64_t top = stack_.word(end).value_or(end);
  for (uint64_t at = static_cast<int64_t>(top) < 0 ? fp + top * kWordSize : top;
       at >= registers_.sp() && at < end; at += kMonitorSize) {
    if (const uint64_t object = stack_.word(at + kWordSize).value_or(0); object != 0)
      context_.monitors->push_back({static_cast<uint32_t>(out_.size() - 1 - first_frame_), object});
  }
}

}  // namespace vmscope::hotspot
