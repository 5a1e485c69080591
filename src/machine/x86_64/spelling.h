#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <span>
#include <string>

#include "machine/x86_64/assembly_text.h"

namespace vmscope::machine {

/// The words that binutils uses for an instruction, and the operands that it shows. Zydis follows Intel's
/// manual instead.
class Spelling {
 public:
  /// `operands` are all of the instruction's, the hidden ones too. Both must outlive this object.
  Spelling(const ZydisDecodedInstruction& instruction, std::span<const ZydisDecodedOperand> operands,
           Syntax syntax);

  /// With its prefixes and size suffix: `lock addl`.
  const std::string& mnemonic() const { return mnemonic_; }
  /// In Intel's order, without the write mask.
  std::span<const ZydisDecodedOperand* const> operands() const { return {shown_.data(), count_}; }

 private:
  void choose_operands(std::span<const ZydisDecodedOperand> all);
  void use_condition_names();
  void fold_predicate();
  void use_att_names();
  std::string_view att_suffix(const ZydisDecodedOperand& memory) const;
  std::string prefixes() const;

  const ZydisDecodedInstruction& instruction_;
  std::string mnemonic_;
  std::array<const ZydisDecodedOperand*, ZYDIS_MAX_OPERAND_COUNT> shown_{};
  size_t count_ = 0;
};

/// `movs`, `stos`, `scas` and their like.
inline bool is_string_operation(const ZydisDecodedInstruction& instruction) {
  return instruction.meta.category == ZYDIS_CATEGORY_STRINGOP ||
         instruction.meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
}

inline bool is_x87(const ZydisDecodedInstruction& instruction) {
  return instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         instruction.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (instruction.opcode & 0xf8) == 0xd8;
}

}  // namespace vmscope::machine
