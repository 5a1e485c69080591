#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/ids.h"

namespace vmscope::model {

/// The bytes of one compilation, with all that it takes to explain them after the JVM has gone.
/// Offsets count from the first instruction, which is at Compilation::start. Lists are ordered by offset.
struct MachineCode {
  /// An entry of the JIT's debug information. In a compilation that is precise, it describes the instructions
  /// from the entry before it up to `end`. Otherwise it describes only a call that ends at `end`, or a
  /// safepoint poll or implicit null check that begins there.
  struct Position {
    uint32_t end = 0;
    uint32_t scope = 0;  ///< An index into Compilation::scopes.
    int32_t bci = 0;     ///< In that scope's method; -1 on entering it.
    /// `iaload`, `getfield java.lang.String.value`, `invokeinterface java.util.List.get`; empty if unknown.
    std::string bytecode;

    bool operator==(const Position&) const = default;
  };

  /// What the JVM's own tables say of the instruction at `offset`. One instruction may have several.
  struct Mark {
    /// The numbers are stored in recordings.
    enum class Kind : uint8_t {
      kClass = 0,    ///< Its immediate is the class `name`.
      kMethod = 1,   ///< Its immediate is the method `name`.
      kProfile = 2,  ///< Its immediate is where C1's code counts for the method `name`.
      kObject = 3,   ///< Its immediate is an object; `name` is `a java.lang.String` or `the class Foo`.
      /// It calls, jumps to or loads the address of the stub or native function `name`.
      kRoutine = 4,
      kDirectCall = 5,  ///< A call of one Java method; `name` is empty until the call is linked.
      kCachedCall = 6,  ///< A call through an inline cache that has seen no more than the one target `name`.
      kMegamorphicCall = 7,  ///< A call whose inline cache has given way to a vtable or itable stub.
      kPoll = 8,
      kReturnPoll = 9,
      kNullCheck = 10,  ///< A memory access whose fault stands for a null check.
      kCardTable = 11,  ///< Its immediate or address is the base of the collector's card table.
      kBarrier = 12,    ///< A part of a GC barrier that the collector patches (generational ZGC).
      kCallNote = 13,   ///< A nop after a call, in which the JVM keeps notes for walking stacks.
    };
    static constexpr Kind kLastKind = Kind::kCallNote;

    uint32_t offset = 0;
    Kind kind{};
    std::string name;  ///< Empty if unknown.

    bool operator==(const Mark&) const = default;
  };

  /// The entry that a sample at `offset` is credited to, as in its stack: the next one. Null where the
  /// instruction belongs to the compiled method as a whole.
  const Position* position_of(uint32_t offset) const {
    const auto next = std::ranges::upper_bound(positions, offset, {}, &Position::end);
    return offset < frame_complete || offset >= stubs || next == positions.end() ? nullptr : &*next;
  }

  CompilationId compilation{};
  std::string constants;  ///< Data that ends where the instructions begin: numbers, vectors and jump tables.
  std::string bytes;      ///< Compilation::size of them.

  uint32_t verified_entry = 0;  ///< What comes before it checks the receiver against an inline cache.
  uint32_t osr_entry = 0;       ///< Where the interpreter enters, if Compilation::osr_bci is set.
  uint32_t frame_complete = 0;  ///< The frame has been built from here on; 0 if the JVM does not say.
  uint32_t stubs = 0;           ///< From here on: stubs for calls of interpreted methods, and the handlers.
  uint32_t exception_handler = 0;  ///< 0 if there is none; likewise the next.
  uint32_t deopt_handler = 0;
  uint32_t frame_size = 0;  ///< In bytes, with the return address.

  std::vector<Position> positions;
  std::vector<Mark> marks;

  bool operator==(const MachineCode&) const = default;
};

}  // namespace vmscope::model
