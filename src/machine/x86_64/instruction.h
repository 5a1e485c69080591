#pragma once

#include <optional>

#include "machine/x86_64/registers.h"
#include "os/remote_memory.h"

namespace vmscope::machine {

/// What an instruction does to the general registers and the stack, as far as unwinding cares.
struct Effect {
  enum class Kind : uint8_t {
    kClobber,  ///< The registers in the mask `value` become unknown.
    kAdd,      ///< target = source + value
    kAnd,      ///< target &= value
    kLoad,     ///< target = [source + value]
    kStore,    ///< [target + value] = source
    kPush,     ///< Of source.
    kPop,      ///< Into target.
    kLeave,
  };
  /// As a source: a value that is not followed. As a target: nowhere.
  static constexpr Register kNone = kRip;

  Kind kind = Kind::kClobber;
  Register target = kNone;
  Register source = kNone;
  int32_t value = 0;

  bool operator==(const Effect&) const = default;
  bool writes(Register reg) const;
};

struct Instruction {
  enum class Flow : uint8_t { kNext, kBranch, kJump, kIndirectJump, kCall, kReturn, kTrap };

  uint64_t address = 0;
  uint64_t next = 0;
  Flow flow = Flow::kNext;
  uint64_t destination = 0;          ///< Of kBranch and kJump.
  Register through = Effect::kNone;  ///< The register that holds a kIndirectJump's destination, if one does.
  Effect effect;

  bool sets_frame_pointer() const { return effect == Effect{Effect::Kind::kAdd, kFp, kSp, 0}; }
  bool leaves_frame() const { return effect.kind == Effect::Kind::kLeave; }
  bool falls_through() const { return flow == Flow::kNext || flow == Flow::kBranch || flow == Flow::kCall; }
};

/// Nothing if there is no valid instruction at `address`.
std::optional<Instruction> decode(os::PageCache& code, uint64_t address);

/// Whether the bytes that end at `address` can be a call, so that `address` can be a return address.
bool follows_call(os::PageCache& code, uint64_t address);

/// The numbers in an instruction that may be addresses.
struct Embedded {
  uint64_t next = 0;
  std::optional<uint64_t> relative;  ///< Where a jump or call leads, or what is addressed relative to the pc.
  std::optional<uint64_t> immediate;  ///< Not sign-extended.
  bool immediate_is_wide = false;     ///< It has 64 bits.
  bool is_call = false;
  bool accesses_memory = false;
};

/// Nothing if there is no valid instruction at `address`.
std::optional<Embedded> embedded_in(const os::CopiedBytes& code, uint64_t address);

}  // namespace vmscope::machine
