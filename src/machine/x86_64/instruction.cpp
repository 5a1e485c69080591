#include "machine/x86_64/instruction.h"

#include "machine/x86_64/zydis.h"

namespace vmscope::machine {

using Flow = Instruction::Flow;

namespace {

using EffectKind = Effect::Kind;

using Operands = std::span<const ZydisDecodedOperand>;

Register register_of(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? general(operand.reg.value) : Effect::kNone;
}

/// The register of a `[register + displacement]` operand.
Register base_of(const ZydisDecodedOperand& operand) {
  const bool simple = operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.index == ZYDIS_REGISTER_NONE;
  return simple ? general(operand.mem.base) : Effect::kNone;
}

Effect clobber_written(Operands operands) {
  RegisterMask written = 0;
  for (const ZydisDecodedOperand& operand : operands) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
      continue;
    written |=
        mask_of(general(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value)));
  }
  return {.value = static_cast<int32_t>(written & ~mask_of(Effect::kNone))};
}

/// The moves and arithmetic with which code saves, adjusts and restores stack addresses.
std::optional<Effect> data_flow(ZydisMnemonic mnemonic, const ZydisDecodedOperand& first,
                                const ZydisDecodedOperand& second) {
  const Register target = register_of(first);
  if (target == Effect::kNone) {
    const bool to_stack = base_of(first) == kSp || base_of(first) == kFp;
    if (mnemonic != ZYDIS_MNEMONIC_MOV || !to_stack || first.size != 64) return std::nullopt;
    return Effect{EffectKind::kStore, base_of(first), register_of(second),
                  static_cast<int32_t>(first.mem.disp.value)};
  }
  if (second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    const auto value = static_cast<int32_t>(second.imm.value.s);
    if (mnemonic == ZYDIS_MNEMONIC_ADD) return Effect{EffectKind::kAdd, target, target, value};
    if (mnemonic == ZYDIS_MNEMONIC_SUB && value != INT32_MIN)
      return Effect{EffectKind::kAdd, target, target, -value};
    if (mnemonic == ZYDIS_MNEMONIC_AND) return Effect{EffectKind::kAnd, target, target, value};
  } else if (const Register base = base_of(second); base != Effect::kNone) {
    const auto displacement = static_cast<int32_t>(second.mem.disp.value);
    if (mnemonic == ZYDIS_MNEMONIC_LEA) return Effect{EffectKind::kAdd, target, base, displacement};
    if (mnemonic == ZYDIS_MNEMONIC_MOV) return Effect{EffectKind::kLoad, target, base, displacement};
  } else if (mnemonic == ZYDIS_MNEMONIC_MOV) {
    return Effect{EffectKind::kAdd, target, register_of(second), 0};
  }
  return std::nullopt;
}

Effect effect_of(const ZydisDecodedInstruction& instruction, Operands operands) {
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
      return {.kind = EffectKind::kPush, .source = register_of(operands[0])};
    case ZYDIS_MNEMONIC_PUSHFQ:
      return {.kind = EffectKind::kPush};
    case ZYDIS_MNEMONIC_POP:
      return {.kind = EffectKind::kPop, .target = register_of(operands[0])};
    case ZYDIS_MNEMONIC_POPFQ:
      return {.kind = EffectKind::kPop};
    case ZYDIS_MNEMONIC_LEAVE:
      return {.kind = EffectKind::kLeave};
    case ZYDIS_MNEMONIC_CALL:
      return {.value = static_cast<int32_t>(~kKeptByCall)};
    case ZYDIS_MNEMONIC_RET:
      return {};
    default:
      const auto followed =
          operands.size() >= 2 ? data_flow(instruction.mnemonic, operands[0], operands[1]) : std::nullopt;
      return followed ? *followed : clobber_written(operands);
  }
}

}  // namespace

bool Effect::writes(Register reg) const {
  switch (kind) {
    case EffectKind::kClobber:
      return (value & mask_of(reg)) != 0;
    case EffectKind::kStore:
      return false;
    case EffectKind::kPush:
    case EffectKind::kPop:
      return reg == kSp || reg == target;
    case EffectKind::kLeave:
      return reg == kSp || reg == kFp;
    default:
      return reg == target;
  }
}

std::optional<Instruction> decode(os::PageCache& code, uint64_t address) {
  std::array<std::byte, ZYDIS_MAX_INSTRUCTION_LENGTH> bytes;
  const size_t size = code.read_some(address, bytes);
  Decoded decoded;
  if (!decoded.read(std::span(bytes).first(size))) return std::nullopt;
  const Operands operands = decoded.operands();
  Instruction instruction{.address = address,
                          .next = address + decoded.instruction.length,
                          .flow = decoded.flow(),
                          .destination = decoded.destination(address),
                          .effect = effect_of(decoded.instruction, operands)};
  if (instruction.flow == Flow::kIndirectJump) instruction.through = register_of(operands[0]);
  return instruction;
}

bool follows_call(os::PageCache& code, uint64_t address) {
  // Without its prefixes a call has one of these lengths.
  for (const uint64_t length : {5, 2, 6, 3, 4, 7}) {
    const auto instruction = decode(code, address - length);
    if (instruction && instruction->flow == Flow::kCall && instruction->next == address) return true;
  }
  return false;
}

std::optional<Embedded> embedded_in(const os::CopiedBytes& code, uint64_t address) {
  ZydisDecodedInstruction decoded;
  if (!code.contains(address, 1) ||
      ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder(), nullptr, &code.bytes[address - code.address],
                                                code.end() - address, &decoded))) {
    return std::nullopt;
  }
  constexpr int kRegisterOperand = 3;
  Embedded found{.next = address + decoded.length,
                 .is_call = decoded.mnemonic == ZYDIS_MNEMONIC_CALL,
                 .accesses_memory = (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 &&
                                    decoded.raw.modrm.mod != kRegisterOperand};
  const auto& immediate = decoded.raw.imm[0];
  if (immediate.is_relative != 0) {
    found.relative = found.next + immediate.value.s;
    return found;
  }
  if ((decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0)
    found.relative = found.next + decoded.raw.disp.value;
  if (immediate.size != 0) found.immediate = immediate.value.u & ~uint64_t{0} >> (64 - immediate.size);
  found.immediate_is_wide = immediate.size == 64;
  return found;
}

}  // namespace vmscope::machine
