#pragma once

#include <cstdint>
#include <string>

namespace vmscope::hotspot {

/// What an instruction is for. The program's own arithmetic, loads, stores and branches have no role, and
/// neither has an instruction for which there is no evidence.
struct Role {
  enum class Kind : uint8_t {
    kNone,
    kFrameSetUp,
    kFrameTearDown,
    kEntryBarrier,
    kInlineCache,
    kNullCheck,
    kImplicitNullCheck,  ///< An access of the program's own, which faults on null.
    kRangeCheck,
    kTypeCheck,
    kZeroCheck,  ///< Of a divisor.
    kLoopCheck,  ///< Made once before a loop, in place of checks within it.
    kSafepointPoll,
    kAllocation,
    kSlowAllocation,
    kGcBarrier,
    kLock,
    kUnlock,
    kUncommonTrap,
    kSpill,
    kReload,
    kVector,
    kDivision,
    kDirectCall,
    kCachedCall,
    kMegamorphicCall,
    kRuntimeCall,
    kProfiling,
    kException,
    kCallStub,      ///< Leads a call into the interpreter.
    kDeoptHandler,  ///< Where calls return to once the code has been discarded.
    kPatching,      ///< C1's stand-in for an access to a class that was not yet resolved.
    kRetiredEntry,
    kPadding,
  };

  Kind kind = Kind::kNone;
  uint16_t vector_bits = 0;  ///< Of kVector.
  std::string trap_reason;   ///< Of kUncommonTrap, in the JVM's word; empty if unknown.

  explicit operator bool() const { return kind != Kind::kNone; }
  bool operator==(const Role&) const = default;
};

}  // namespace vmscope::hotspot
