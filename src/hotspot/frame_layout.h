#pragma once

#include "machine/x86_64/registers.h"

/// HotSpot's conventions for frames and registers on x86-64, which VMStructs does not describe.
namespace vmscope::hotspot::layout {

constexpr machine::Register kMethod = machine::kRbx;      ///< On entry to the interpreter.
constexpr machine::Register kCallerSp = machine::kR13;    ///< On entry to the interpreter.
constexpr machine::Register kBcp = machine::kR13;         ///< While it runs a method.
constexpr machine::Register kThrowingPc = machine::kRdx;  ///< On the jump to an exception handler.

// In words from the frame pointer.
constexpr int kReturnSlot = 1;
constexpr int kLinkSlot = 0;
constexpr int kCallerSpSlot = -1;
constexpr int kMethodSlot = -3;
constexpr int kCallWrapperSlot = -6;

/// JDK 9 put the method's class, which keeps it loaded, into the frame.
constexpr int bcp_slot(int feature_version) {
  return feature_version == 8 ? -7 : -8;
}

/// It says where the frame's monitors begin. They end at this slot.
constexpr int monitor_top_slot(int feature_version) {
  return bcp_slot(feature_version) - 1;
}

constexpr uint64_t slot(uint64_t fp, int index) {
  return fp + index * machine::kWordSize;
}

}  // namespace vmscope::hotspot::layout
