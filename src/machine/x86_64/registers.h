#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace vmscope::machine {

/// The general registers and the program counter, by their DWARF numbers.
enum Register : uint8_t {
  kRax,
  kRdx,
  kRcx,
  kRbx,
  kRsi,
  kRdi,
  kRbp,
  kRsp,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kRip,
};
constexpr size_t kRegisterCount = kRip + 1;
constexpr Register kSp = kRsp;
constexpr Register kFp = kRbp;
constexpr Register kPc = kRip;
constexpr uint64_t kWordSize = 8;
/// Of the stack pointer at a call.
constexpr uint64_t kStackAlignment = 16;

using RegisterMask = uint32_t;

constexpr RegisterMask mask_of(Register reg) {
  return RegisterMask{1} << reg;
}

/// What a C function gives back to its caller unchanged, besides the stack pointer.
constexpr RegisterMask kKeptByCall = mask_of(kRsp) | mask_of(kRbx) | mask_of(kRbp) | mask_of(kR12) |
                                     mask_of(kR13) | mask_of(kR14) | mask_of(kR15);

/// The registers of one frame. Those of a caller are only partly known.
class Registers {
 public:
  /// For `sample_regs_user`: what `from_perf` expects.
  static constexpr uint64_t kPerfMask = 0xFF'01FF;

  Registers() = default;
  /// Both take kRegisterCount words.
  static Registers from_perf(std::span<const std::byte> words);
  static Registers from_signal_context(std::span<const std::byte> words);
  /// Takes a `user_regs_struct`.
  static Registers from_ptrace(std::span<const std::byte> words);

  std::optional<uint64_t> operator[](Register reg) const {
    return (known_ & mask_of(reg)) != 0 ? std::optional(values_[reg]) : std::nullopt;
  }
  /// These three give 0 if unknown.
  uint64_t pc() const { return (*this)[kPc].value_or(0); }
  uint64_t sp() const { return (*this)[kSp].value_or(0); }
  uint64_t fp() const { return (*this)[kFp].value_or(0); }

  void set(Register reg, std::optional<uint64_t> value) {
    values_[reg] = value.value_or(0);
    known_ = value ? known_ | mask_of(reg) : known_ & ~mask_of(reg);
  }
  void forget(RegisterMask mask) { known_ &= ~mask; }

  /// Becomes a frame of which nothing else is known.
  void reset(uint64_t pc, uint64_t sp, uint64_t fp) {
    values_[kPc] = pc;
    values_[kSp] = sp;
    values_[kFp] = fp;
    known_ = mask_of(kPc) | mask_of(kSp) | mask_of(kFp);
  }

 private:
  Registers(const std::array<Register, kRegisterCount>& order, std::span<const std::byte> words);

  std::array<uint64_t, kRegisterCount> values_{};
  RegisterMask known_ = 0;
};

}  // namespace vmscope::machine
