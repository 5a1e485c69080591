#pragma once

#include "machine/x86_64/registers.h"
#include "os/clock.h"
#include "os/remote_memory.h"

namespace vmscope::machine {

/// A thread at one instant: all that the target hands over for a sample.
struct Snapshot {
  Registers registers;
  os::CopiedBytes stack;          ///< From the stack pointer up.
  bool stack_may_be_cut = false;  ///< The copy may have stopped before the oldest frames.
  Nanos time{};                   ///< By os::now().
  /// The registers are not the thread's own, but those that it noted when it left its VM's language.
  bool is_anchored = false;
};

/// A snapshot's stack, as unwinding reads it.
class StackReader {
 public:
  explicit StackReader(const os::CopiedBytes& stack) : stack_(stack) {}

  std::optional<uint64_t> word(uint64_t address) {
    if (stack_.contains(address, kWordSize)) [[likely]] {
      return stack_.read(address);
    }
    ran_past_end_ = ran_past_end_ || (address > stack_.address && address - stack_.address < kLargestStack);
    return std::nullopt;
  }

  /// The stack pointer of the newest frame. Nothing below it was copied.
  uint64_t low() const { return stack_.address; }
  /// True once something was asked for that a longer copy might have held.
  bool ran_past_end() const { return ran_past_end_; }

 private:
  static constexpr uint64_t kLargestStack = uint64_t{1} << 30;

  os::CopiedBytes stack_;
  bool ran_past_end_ = false;
};

}  // namespace vmscope::machine
