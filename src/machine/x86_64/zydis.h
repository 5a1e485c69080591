#pragma once

#include <Zydis/Zydis.h>

#include "machine/x86_64/instruction.h"

// What the decoders in this folder share. Nothing outside it includes Zydis.
namespace vmscope::machine {

const ZydisDecoder& decoder();

/// Effect::kNone for anything but a whole general register.
Register general(ZydisRegister reg);

struct Decoded {
  /// False if `bytes` do not begin with a valid instruction.
  bool read(std::span<const std::byte> bytes);

  /// The visible ones first.
  std::span<const ZydisDecodedOperand> operands() const {
    return {storage.data(), instruction.operand_count};
  }
  Instruction::Flow flow() const;
  /// Of a direct jump, branch or call at `address`; otherwise 0.
  uint64_t destination(uint64_t address) const;

  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> storage;
};

}  // namespace vmscope::machine
