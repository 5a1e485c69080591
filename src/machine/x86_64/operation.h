#pragma once

#include <array>
#include <optional>
#include <span>

#include "machine/x86_64/instruction.h"

namespace vmscope::machine {

/// A place in the processor that holds a value: a Register, a vector register, or the flags.
using Slot = uint8_t;
constexpr Slot kNoSlot = kRip;
constexpr Slot kFirstVectorSlot = kRegisterCount;
constexpr Slot kFlagsSlot = kFirstVectorSlot + 32;
constexpr size_t kSlotCount = kFlagsSlot + 1;

struct Operand {
  enum class Kind : uint8_t { kNone, kRegister, kMemory, kImmediate };
  enum class Element : uint8_t { kInteger, kFloat, kDouble };

  Kind kind = Kind::kNone;
  Slot reg = kNoSlot;  ///< The register, or the base of an address.
  Slot index = kNoSlot;
  uint8_t scale = 0;
  bool is_read = false;
  bool is_written = false;
  Element element{};
  uint16_t element_bits = 0;
  uint16_t bits = 0;
  /// The immediate or the displacement. An address relative to rip has been made absolute, and has no base.
  int64_t value = 0;

  bool is_register() const { return kind == Kind::kRegister; }
  bool is_general() const { return is_register() && reg < kNoSlot; }
  bool is_vector() const { return is_register() && reg >= kFirstVectorSlot; }
  bool is_immediate() const { return kind == Kind::kImmediate; }
  bool is_memory() const { return kind == Kind::kMemory; }
  /// Whether it is `[base + displacement]`.
  bool is_at(Slot base) const { return is_memory() && reg == base && index == kNoSlot; }
};

/// An instruction, for reasoning about what it computes.
struct Operation {
  using Flow = Instruction::Flow;

  enum class Kind : uint8_t {
    kOther,
    kNop,
    kMove,  ///< Of any width and register file, with or without extension.
    kLea,
    kAdd,  ///< Also `inc`, `dec` and the subtraction of an immediate, each as the addition of an immediate.
    kSubtract,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
    kCompare,
    kTest,
    kCompareExchange,
    kDivide,      ///< Of integers or of single floating-point numbers.
    kSignExtend,  ///< `cdq` and `cqo`, which precede a division.
    kPush,
    kPop,
    kScan,       ///< `repne scas`
    kZeroUpper,  ///< `vzeroupper`
  };

  /// How far the instruction itself shows that it works on several values at once.
  enum class Packing : uint8_t {
    kScalar,
    kEither,  ///< Copies, blends and bitwise logic on 128 bits, which also serve for single numbers.
    kPacked,
  };

  uint8_t length = 0;
  Kind kind{};
  Flow flow{};
  Packing packing{};
  bool clears_register = false;  ///< It is the exclusive or of a register with itself.
  uint16_t vector_bits = 0;      ///< Of its widest vector register.
  uint64_t destination = 0;      ///< Of a direct jump, branch or call.
  uint64_t written = 0;          ///< A bit for each Slot.
  /// The first visible ones, in Intel's order, without AVX-512's mask.
  std::array<Operand, 3> operands;

  bool writes(Slot slot) const { return ((written >> slot) & 1) != 0; }
  bool falls_through() const { return flow == Flow::kNext || flow == Flow::kBranch || flow == Flow::kCall; }
  /// Nothing for `lea` and `nop`, which only look as if they had one.
  const Operand* memory() const;
  const Operand* immediate() const;
};

/// Nothing if `bytes` do not begin with a valid instruction.
std::optional<Operation> decode_operation(std::span<const std::byte> bytes, uint64_t address);

}  // namespace vmscope::machine
