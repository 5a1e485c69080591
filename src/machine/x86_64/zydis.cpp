#include "machine/x86_64/zydis.h"

namespace vmscope::machine {

const ZydisDecoder& decoder() {
  static const ZydisDecoder instance = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return made;
  }();
  return instance;
}

Register general(ZydisRegister reg) {
  constexpr std::array kByEncoding = {kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi,
                                      kR8,  kR9,  kR10, kR11, kR12, kR13, kR14, kR15};
  const auto index = static_cast<size_t>(reg - ZYDIS_REGISTER_RAX);
  return index < kByEncoding.size() ? kByEncoding[index] : Effect::kNone;
}

bool Decoded::read(std::span<const std::byte> bytes) {
  ZydisDecoderContext context;
  return ZYAN_SUCCESS(
             ZydisDecoderDecodeInstruction(&decoder(), &context, bytes.data(), bytes.size(), &instruction)) &&
         ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder(), &context, &instruction, storage.data(),
                                                 instruction.operand_count));
}

using Flow = Instruction::Flow;

Flow Decoded::flow() const {
  const bool relative = instruction.raw.imm[0].is_relative != 0;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return relative ? Flow::kJump : Flow::kIndirectJump;
    case ZYDIS_MNEMONIC_CALL:
      return Flow::kCall;
    case ZYDIS_MNEMONIC_RET:
      return Flow::kReturn;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
      return Flow::kTrap;
    default:
      return relative ? Flow::kBranch : Flow::kNext;
  }
}

uint64_t Decoded::destination(uint64_t address) const {
  const auto& immediate = instruction.raw.imm[0];
  return immediate.is_relative != 0 ? address + instruction.length + immediate.value.u : 0;
}

}  // namespace vmscope::machine
