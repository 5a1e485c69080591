#pragma once

#include <boost/container/small_vector.hpp>

#include <functional>
#include <vector>

#include "machine/x86_64/instruction.h"

namespace vmscope::machine {

/// One way from an instruction to the end of its routine, reduced to what it does to registers and stack.
///
/// This is how a frame without unwind tables is crossed, at any instruction: in a prologue, between a push
/// and its pop, in a stub that realigns the stack. Whichever way the code will really take, it must leave
/// the stack in the same state, so any one way gives the caller. Calls on the way are taken to return.
class ExitPath {
 public:
  enum class End : uint8_t {
    kReturn,  ///< The return address is on top of the stack.
    kStop,    ///< At the instruction that the search was told to stop at, before it has any effect.
    kJump,    ///< Out of the routine.
    kIndirectJump,
  };

  struct Search {
    uint64_t begin = 0;  ///< The routine is somewhere in [begin, end).
    uint64_t end = 0;
    /// Otherwise they are taken for a switch, and lead nowhere.
    bool indirect_jumps_leave = true;
    std::function<bool(const Instruction&)> stop_at = [](const Instruction&) { return false; };
  };

  /// Prefers a return or a stop to a jump. Nothing if there is no way out within a few thousand instructions.
  static std::optional<ExitPath> find(os::PageCache& code, uint64_t pc, const Search& search);

  End end() const { return end_; }
  /// By how many bytes the path pops more than it pushes; nothing if that depends on the registers.
  std::optional<int64_t> stack_pointer_rise() const;

  /// The state at the end of a path. It reads from the stack, except where the path itself has written.
  class State {
   public:
    State(const Registers& start, const os::CopiedBytes& stack) : registers(start), stack_(stack) {}

    std::optional<uint64_t> word(uint64_t address) const;
    /// Pops a word, or the return address if `target` is kPc.
    void pop(Register target);

    Registers registers;  ///< The pc is known only as the destination of a jump through a register.

   private:
    friend class ExitPath;
    void apply(const Effect& effect);
    void store(std::optional<uint64_t> address, std::optional<uint64_t> value);

    const os::CopiedBytes& stack_;
    boost::container::small_vector<std::pair<uint64_t, std::optional<uint64_t>>, 16> written_;
  };

  State run(const Registers& start, const os::CopiedBytes& stack) const;

 private:
  ExitPath(std::span<const Effect> effects, End end, Register through);

  std::vector<Effect> effects_;
  End end_;
  Register through_;
};

}  // namespace vmscope::machine
