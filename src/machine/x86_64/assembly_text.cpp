// Zydis decodes, but its own formatter is not used: it differs from objdump in most parts of an instruction,
// and its AT&T output can mislead, for it lacks the `*` of an indirect call.

#include "machine/x86_64/assembly_text.h"

#include <algorithm>
#include <charconv>

#include "machine/x86_64/spelling.h"

namespace vmscope::machine {
namespace {

constexpr size_t kMnemonicWidth = 6;

std::string_view size_name(unsigned bits) {
  switch (bits) {
    case 8:
      return "BYTE";
    case 16:
      return "WORD";
    case 32:
      return "DWORD";
    case 48:
      return "FWORD";
    case 64:
      return "QWORD";
    case 80:
      return "TBYTE";
    case 128:
      return "XMMWORD";
    case 256:
      return "YMMWORD";
    case 512:
      return "ZMMWORD";
    default:
      return "";
  }
}

bool is_general(ZydisRegister reg) {
  return reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15;
}

class Printer {
 public:
  Printer(const ZydisDecodedInstruction& instruction, uint64_t address, Syntax syntax)
      : instruction_(instruction), next_(address + instruction.length), att_(syntax == Syntax::kAtt) {}

  AssemblyText print(const Spelling& spelling) && {
    out_ = spelling.mnemonic();
    const auto operands = spelling.operands();
    if (!operands.empty()) out_.resize(std::max(out_.size(), kMnemonicWidth) + 1, ' ');
    // An embedded rounding mode stands beside the last register; for AT&T, the last that is not a general
    // one.
    const ZydisDecodedOperand* rounded = nullptr;
    for (const ZydisDecodedOperand* operand : operands) {
      if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !(att_ && is_general(operand->reg.value)))
        rounded = operand;
    }

    const bool reversed = att_ && instruction_.mnemonic != ZYDIS_MNEMONIC_ENTER;
    for (size_t i = 0; i < operands.size(); ++i) {
      const ZydisDecodedOperand* operand = operands[reversed ? operands.size() - 1 - i : i];
      if (i > 0) out_ += ',';
      if (att_ && operand == rounded && rounding()) out_ += ',';
      this->operand(*operand);
      if (operand == operands.front()) write_mask();
      if (!att_ && operand == rounded) rounding();
    }
    if (target_ && instruction_.raw.imm[0].is_relative == 0) {
      out_ += "        # ";
      hex(*target_);
    }
    return {.length = instruction_.length, .text = std::move(out_), .target = target_};
  }

 private:
  void hex(uint64_t value) {
    std::array<char, 16> digits{};
    out_.append("0x").append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
  }

  void signed_hex(int64_t value, std::string_view plus) {
    out_ += value < 0 ? "-" : plus;
    hex(value < 0 ? -static_cast<uint64_t>(value) : value);
  }

  void name(ZydisRegister reg) {
    if (att_) out_ += '%';
    out_ += ZydisRegisterGetString(reg);
  }

  void operand(const ZydisDecodedOperand& operand) {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return immediate(operand);
    if (att_ && instruction_.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) out_ += '*';
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) return memory(operand);
    if (ZydisRegisterGetClass(operand.reg.value) != ZYDIS_REGCLASS_X87) return name(operand.reg.value);
    out_ += att_ ? "%st" : "st";
    if (operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
      out_ += "(" + std::to_string(operand.reg.value - ZYDIS_REGISTER_ST0) + ")";
  }

  void immediate(const ZydisDecodedOperand& operand) {
    uint64_t value = operand.imm.value.u;
    if (operand.imm.is_relative != 0) return hex(target_.emplace(next_ + value));
    if (att_) out_ += '$';
    if (operand.encoding == ZYDIS_OPERAND_ENCODING_NONE) {
      out_ += std::to_string(value);  // The count of a shift by one.
      return;
    }
    if (instruction_.operand_width < 64 && operand.imm.is_signed != 0)
      value &= (uint64_t{1} << instruction_.operand_width) - 1;
    hex(value);
  }

  void memory(const ZydisDecodedOperand& operand) {
    const auto& memory = operand.mem;
    const bool broadcast = instruction_.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID &&
                           instruction_.avx.broadcast.is_static == 0;
    const bool is_cache_line =
        operand.size == 512 && instruction_.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    if (const auto size = size_name(is_cache_line ? 8 : operand.size);
        !att_ && !size.empty() && memory.type != ZYDIS_MEMOP_TYPE_AGEN)
      out_.append(size).append(broadcast ? " BCST " : " PTR ");

    const bool absolute = memory.base == ZYDIS_REGISTER_NONE && memory.index == ZYDIS_REGISTER_NONE;
    if (memory.segment == ZYDIS_REGISTER_FS || memory.segment == ZYDIS_REGISTER_GS ||
        is_string_operation(instruction_)) {
      name(memory.segment);
      out_ += ':';
    } else if (absolute && !att_) {
      out_ += "ds:";
    }

    if (memory.base == ZYDIS_REGISTER_RIP) target_ = next_ + memory.disp.value;
    if (absolute) {
      hex(memory.disp.value);
    } else if (att_) {
      att_address(memory);
    } else {
      intel_address(memory);
    }
    if (broadcast && att_) out_ += "{1to" + std::to_string(broadcast_count()) + "}";
  }

  void att_address(const ZydisDecodedOperandMem& memory) {
    if (memory.disp.has_displacement != 0) signed_hex(memory.disp.value, "");
    out_ += '(';
    if (memory.base != ZYDIS_REGISTER_NONE) name(memory.base);
    if (memory.index != ZYDIS_REGISTER_NONE) {
      out_ += ',';
      name(memory.index);
      out_ += "," + std::to_string(memory.scale);
    }
    out_ += ')';
  }

  void intel_address(const ZydisDecodedOperandMem& memory) {
    out_ += '[';
    if (memory.base != ZYDIS_REGISTER_NONE) name(memory.base);
    if (memory.index != ZYDIS_REGISTER_NONE) {
      if (memory.base != ZYDIS_REGISTER_NONE) out_ += '+';
      name(memory.index);
      out_ += "*" + std::to_string(memory.scale);
    }
    if (memory.disp.has_displacement != 0) signed_hex(memory.disp.value, "+");
    out_ += ']';
  }

  unsigned broadcast_count() const {
    return 2U << (instruction_.avx.broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2);
  }

  void write_mask() {
    const auto& mask = instruction_.avx.mask;
    if (mask.reg == ZYDIS_REGISTER_NONE || mask.reg == ZYDIS_REGISTER_K0) return;
    out_ += '{';
    name(mask.reg);
    out_ += instruction_.raw.evex.z != 0 ? "}{z}" : "}";
  }

  /// Whether there was any to print.
  bool rounding() {
    constexpr std::array kModes{"{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"};
    if (instruction_.avx.has_sae == 0) return false;
    out_ += kModes[instruction_.avx.rounding.mode];
    return true;
  }

  const ZydisDecodedInstruction& instruction_;
  const uint64_t next_;
  const bool att_;
  std::string out_;
  std::optional<uint64_t> target_;
};

}  // namespace

std::optional<AssemblyText> assembly_text(std::span<const std::byte> bytes, uint64_t address, Syntax syntax) {
  static const ZydisDecoder decoder = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return made;
  }();
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &instruction, operands.data())))
    return std::nullopt;
  // Zydis also knows Knights Corner, whose instructions no CPU that runs a JVM has.
  const auto set = instruction.meta.isa_ext;
  if (set == ZYDIS_ISA_EXT_KNC || set == ZYDIS_ISA_EXT_KNCE || set == ZYDIS_ISA_EXT_KNCV) return std::nullopt;

  const Spelling spelling(instruction, std::span(operands).first(instruction.operand_count), syntax);
  return Printer(instruction, address, syntax).print(spelling);
}

}  // namespace vmscope::machine
