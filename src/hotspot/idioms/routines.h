#pragma once

#include <cstdint>
#include <string_view>

namespace vmscope::hotspot {

/// What a stub or function of the JVM does for the compiled code that calls it.
enum class Routine : uint8_t {
  kNone,  ///< The instruction leads to no routine.
  kOther,
  kUncommonTrap,
  kDeoptimize,  ///< C1's counterpart of a trap.
  kFailedPredicate,
  kThrowNull,
  kThrowRange,
  kThrowType,
  kThrowZero,
  kUnwind,  ///< Passes an exception on.
  kHalt,    ///< Stands where control cannot arrive.
  kSubtypeCheck,
  kDivide,
  kAllocate,
  kLock,
  kUnlock,
  kGcBarrier,
  kEntryBarrier,
  kSafepoint,
  kCounterOverflow,
  kPatch,
};

/// By the name that any JDK from 8 on gives it. Never kNone.
Routine routine_named(std::string_view name);

bool returns(Routine routine);

}  // namespace vmscope::hotspot
