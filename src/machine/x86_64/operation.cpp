#include "machine/x86_64/operation.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "machine/x86_64/zydis.h"

namespace vmscope::machine {
namespace {

using OperationKind = Operation::Kind;
using Packing = Operation::Packing;

struct Traits {
  OperationKind kind = OperationKind::kOther;
  Packing packing = Packing::kScalar;  ///< If its widest register has 128 bits.
};

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

OperationKind kind_of(std::string_view name) {
  if (starts_with_any(name, {"movdq", "movap", "movup"}) ||
      is_any(name, {"mov", "movzx", "movsx", "movsxd", "movd", "movq", "movss", "movsd", "movlpd"})) {
    return OperationKind::kMove;
  }
  if (is_any(name, {"add", "inc", "dec"})) return OperationKind::kAdd;
  if (is_any(name, {"div", "idiv", "divss", "divsd"})) return OperationKind::kDivide;
  if (is_any(name, {"cdq", "cqo"})) return OperationKind::kSignExtend;
  if (name.starts_with("xor") || name.starts_with("pxor")) return OperationKind::kXor;
  if (name.starts_with("scas")) return OperationKind::kScan;
  constexpr std::pair<std::string_view, OperationKind> kByName[] = {
      {"nop", OperationKind::kNop},
      {"lea", OperationKind::kLea},
      {"sub", OperationKind::kSubtract},
      {"and", OperationKind::kAnd},
      {"or", OperationKind::kOr},
      {"shl", OperationKind::kShiftLeft},
      {"shr", OperationKind::kShiftRight},
      {"cmp", OperationKind::kCompare},
      {"test", OperationKind::kTest},
      {"push", OperationKind::kPush},
      {"cmpxchg", OperationKind::kCompareExchange},
      {"pop", OperationKind::kPop},
      {"zeroupper", OperationKind::kZeroUpper}};
  for (const auto& [known, kind] : kByName) {
    if (name == known) return kind;
  }
  return OperationKind::kOther;
}

Packing packing_of(std::string_view name) {
  if (name.ends_with("ss") || name.find("ss2") != name.npos || name.find("sd2") != name.npos)
    return Packing::kScalar;
  // Compilers also take these for the sign, minimum, conversion or copy of a single number.
  if (starts_with_any(name, {"mov", "and", "or", "xor", "pand", "por", "pxor", "pternlog", "blend", "pblend",
                             "cvt", "cmpp", "psra", "pinsr", "pextr", "pcmpeq"})) {
    return Packing::kEither;
  }
  const bool is_packed =
      name.starts_with('p') || name.ends_with("ps") || name.ends_with("pd") || name.starts_with("broadcast");
  return is_packed ? Packing::kPacked : Packing::kScalar;
}

const Traits& traits_of(ZydisMnemonic mnemonic) {
  static const std::vector<Traits> table = [] {
    std::vector<Traits> made;
    for (int i = 0; i <= ZYDIS_MNEMONIC_MAX_VALUE; ++i) {
      std::string_view name = ZydisMnemonicGetString(static_cast<ZydisMnemonic>(i));
      if (name.starts_with('v')) name.remove_prefix(1);
      made.push_back({kind_of(name), packing_of(name)});
    }
    return made;
  }();
  return table[mnemonic];
}

Slot slot_of(ZydisRegister reg) {
  if (reg == ZYDIS_REGISTER_NONE) return kNoSlot;
  if (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31)
    return static_cast<Slot>(kFirstVectorSlot + (reg - ZYDIS_REGISTER_XMM0) % 32);
  return general(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg));
}

Operand operand_of(const ZydisDecodedOperand& decoded, uint64_t next) {
  using Element = Operand::Element;
  Operand operand{.is_read = (decoded.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
                  .is_written = (decoded.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
                  .element = decoded.element_type == ZYDIS_ELEMENT_TYPE_FLOAT32   ? Element::kFloat
                             : decoded.element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ? Element::kDouble
                                                                                  : Element::kInteger,
                  .element_bits = decoded.element_size,
                  .bits = decoded.size};
  if (decoded.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    operand.kind = Operand::Kind::kRegister;
    operand.reg = slot_of(decoded.reg.value);
  } else if (decoded.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    operand.kind = Operand::Kind::kMemory;
    operand.reg = slot_of(decoded.mem.base);
    operand.index = slot_of(decoded.mem.index);
    operand.scale = decoded.mem.scale;
    const uint64_t origin = decoded.mem.base == ZYDIS_REGISTER_RIP ? next : 0;
    operand.value = static_cast<int64_t>(origin + static_cast<uint64_t>(decoded.mem.disp.value));
  } else if (decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && decoded.imm.is_relative == 0) {
    operand.kind = Operand::Kind::kImmediate;
    operand.value = decoded.imm.value.s;
  }
  return operand;
}

void add_operands(const Decoded& decoded, uint64_t next, Operation& operation) {
  size_t count = 0;
  for (const ZydisDecodedOperand& operand : decoded.operands()) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      const Slot slot = slot_of(operand.reg.value);
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 && slot != kNoSlot)
        operation.written |= uint64_t{1} << slot;
      if (slot >= kFirstVectorSlot) {
        const uint16_t bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value);
        operation.vector_bits = std::max(operation.vector_bits, bits);
      }
    }
    if (operand.visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
        operand.encoding != ZYDIS_OPERAND_ENCODING_MASK && count < operation.operands.size()) {
      operation.operands[count++] = operand_of(operand, next);
    }
  }
  const ZydisAccessedFlags* flags = decoded.instruction.cpu_flags;
  if (flags != nullptr && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) != 0)
    operation.written |= uint64_t{1} << kFlagsSlot;
}

void express_as_addition(ZydisMnemonic mnemonic, Operation& operation) {
  Operand& amount = operation.operands[1];
  if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
    amount = {.kind = Operand::Kind::kImmediate, .value = mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1};
  } else if (operation.kind == OperationKind::kSubtract && amount.is_immediate()) {
    operation.kind = OperationKind::kAdd;
    amount.value = -amount.value;
  }
}

const Operand* find_operand(const Operation& operation, Operand::Kind kind) {
  const auto* found = std::ranges::find(operation.operands, kind, &Operand::kind);
  return found == operation.operands.end() ? nullptr : found;
}

}  // namespace

const Operand* Operation::memory() const {
  return kind == OperationKind::kLea || kind == OperationKind::kNop
             ? nullptr
             : find_operand(*this, Operand::Kind::kMemory);
}

const Operand* Operation::immediate() const {
  return find_operand(*this, Operand::Kind::kImmediate);
}

std::optional<Operation> decode_operation(std::span<const std::byte> bytes, uint64_t address) {
  Decoded decoded;
  if (!decoded.read(bytes)) return std::nullopt;
  const Traits& traits = traits_of(decoded.instruction.mnemonic);
  Operation operation{.length = decoded.instruction.length,
                      .kind = traits.kind,
                      .flow = decoded.flow(),
                      .destination = decoded.destination(address)};
  add_operands(decoded, address + operation.length, operation);
  express_as_addition(decoded.instruction.mnemonic, operation);
  const size_t last = operation.operands[2].is_register() ? 2 : 1;
  const Operand& left = operation.operands[last - 1];
  const Operand& right = operation.operands[last];
  operation.clears_register = operation.kind == OperationKind::kXor && left.is_register() &&
                              right.is_register() && left.reg == right.reg &&
                              !operation.operands[2].is_memory();
  if (operation.vector_bits != 0)
    operation.packing = operation.vector_bits > 128 ? Packing::kPacked : traits.packing;
  return operation;
}

}  // namespace vmscope::machine
