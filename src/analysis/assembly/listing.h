#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/code_index.h"
#include "hotspot/idioms/role.h"
#include "machine/x86_64/assembly_text.h"

namespace vmscope::analysis {

using hotspot::Role;

/// The machine code of one compilation, explained. Its text may quote the target: it may be any bytes.
struct Listing {
  struct Frame {
    model::JavaMethodId method{};
    int32_t bci = -1;   ///< -1 on entering the method, or if unknown.
    uint32_t line = 0;  ///< 0 if unknown.
  };

  /// A bytecode that instructions were made from.
  struct Origin {
    std::vector<Frame> frames;  ///< The inline chain, innermost first. Never empty.
    std::string bytecode;       ///< Empty if unknown.
  };

  struct Instruction {
    uint64_t address = 0;
    uint32_t size = 0;
    std::string text;
    /// Of the samples whose thread would have run it next. The time mostly went to the instruction before.
    Cost cost;
    Cost spent;  ///< The same samples, each moved to the instruction that most likely ran last.
    Role role;
    /// The name of what it calls or loads, or the value of the constant that it reads. May be empty.
    std::string note;
    bool transfers_control = false;       ///< It is a branch, a jump, a call or a return.
    std::optional<uint32_t> jump_target;  ///< An index into `instructions`.
    uint32_t origin = 0;                  ///< An index into `origins`.
    bool is_exact = false;                ///< Otherwise `origin` is a guess: that of a nearby instruction.
    std::optional<uint32_t> loop;         ///< The innermost one: an index into `loops`.
  };

  /// Bytes that are not instructions.
  struct Data {
    enum class Kind : uint8_t {
      kConstant,
      kJumpTable,
      kPadding,
      kPatchRecord,  ///< Tells the JVM how to patch C1's code.
      kRemains,      ///< Of an instruction that the JVM has overwritten.
      kUnknown,
    };

    uint64_t address = 0;
    uint32_t size = 0;
    Kind kind{};
    std::string text;  ///< The value, or else the bytes in hexadecimal.
  };

  struct Loop {
    uint32_t header = 0;             ///< The instruction at which each pass begins.
    uint32_t test = 0;               ///< The last branch of the program's own in a pass, or else the header.
    std::optional<uint32_t> parent;  ///< An earlier loop.
    uint32_t depth = 1;
    uint32_t size = 0;  ///< In instructions. It includes the inner loops, as does `cost`.
    Cost cost;
    uint32_t vector_bits = 0;  ///< 0 unless it is vectorised.
    /// The iterations of the source's loop that one pass does, if it is known to be more than one.
    std::optional<uint32_t> unrolled;
    bool counts_by_one = false;  ///< Which shows that it is not unrolled.
  };

  /// The instructions from `begin` up to `end`.
  struct Region {
    uint32_t begin = 0;
    uint32_t end = 0;
    Cost cost;
  };

  model::CompilationId compilation{};
  Cost cost;
  Cost guessed;  ///< The part of `cost` at instructions that are not exact.
  /// Whether precise debug information has an entry that is evidently wrong, so that others stand in for it.
  bool has_stale_positions = false;
  /// In address order, like `data`. Empty if the recording does not hold the machine code.
  std::vector<Instruction> instructions;
  std::vector<Data> data;
  std::vector<Origin> origins;
  std::vector<Loop> loops;
  std::vector<Region> hot_regions;  ///< The hottest first. They do not overlap.

  /// Whether `instruction` is in `loop`, or in a loop within it.
  bool is_in_loop(const Instruction& instruction, uint32_t loop) const {
    std::optional<uint32_t> around = instruction.loop;
    while (around && *around > loop) around = loops[*around].parent;
    return around == loop;
  }
};

Listing annotate(const CodeIndex& index, model::CompilationId id, machine::Syntax syntax);

}  // namespace vmscope::analysis
