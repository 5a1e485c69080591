#pragma once

#include <boost/container/small_vector.hpp>

#include <bit>
#include <vector>

#include "machine/snapshot.h"

struct Dwarf_CFI_s;  // NOLINT(readability-identifier-naming): libdw's name

namespace vmscope::machine {

/// How to get from one instruction of native code to its caller, by the library's `.eh_frame`.
class CallFrameRule {
 public:
  /// Nothing if the tables do not cover `address`, which is a virtual address of the file.
  static std::optional<CallFrameRule> find(Dwarf_CFI_s* tables, uint64_t address);

  /// The thread's first frame: it has no caller.
  bool is_root() const { return is_root_; }
  /// The caller did not call: a signal interrupted it, at any instruction.
  bool is_signal_frame() const { return is_signal_frame_; }

  /// Turns `registers` into the caller's. False, with them in any state, if the stack does not allow it.
  bool step(Registers& registers, StackReader& stack) const;

 private:
  struct Operation {
    uint8_t atom;
    uint64_t operand;
    uint64_t second_operand;
  };
  using Expression = std::vector<Operation>;
  struct Saved {
    Register reg;
    int32_t offset;  // From the frame address.
  };
  struct Computed {
    Register reg;
    Expression location;
  };

  static std::optional<uint64_t> evaluate(const Expression& expression, const Registers& registers,
                                          uint64_t frame_address, StackReader& stack);

  // Nearly all rules need only a register and offsets; signal frames, PLTs and realigned stacks need more.
  Register base_ = kSp;
  bool is_root_ = false;
  bool is_signal_frame_ = false;
  int32_t base_offset_ = 0;
  boost::container::small_vector<Saved, std::popcount(kKeptByCall)> saved_;
  Expression frame_address_;
  std::vector<Computed> computed_;
};

}  // namespace vmscope::machine
