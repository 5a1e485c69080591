#include "machine/x86_64/spelling.h"

#include <algorithm>
#include <initializer_list>

namespace vmscope::machine {
namespace {

using Names = std::initializer_list<std::string_view>;
using Renames = std::initializer_list<std::pair<std::string_view, std::string_view>>;

bool is_one_of(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

void rename(std::string& name, Renames renames) {
  for (const auto& [from, to] : renames) {
    if (name == from) name = to;
  }
}

bool is_memory(const ZydisDecodedOperand* operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

bool is_register(const ZydisDecodedOperand* operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
}

std::string_view integer_suffix(unsigned bits) {
  return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

}  // namespace

Spelling::Spelling(const ZydisDecodedInstruction& instruction, std::span<const ZydisDecodedOperand> operands,
                   Syntax syntax)
    : instruction_(instruction), mnemonic_(ZydisMnemonicGetString(instruction.mnemonic)) {
  choose_operands(operands);
  if (is_string_operation(instruction)) mnemonic_.pop_back();  // The operands show the size.
  const bool has_64_bit_constant = instruction.raw.imm[0].size == 64 || instruction.raw.disp.size == 64;
  if (has_64_bit_constant) mnemonic_ = "movabs";
  rename(mnemonic_, {{"pushfq", "pushf"}, {"popfq", "popf"}});
  if (instruction.opcode == 0x90 && mnemonic_ == "nop" && instruction.operand_width == 16) {
    // The two-byte `nop` goes by the name of what it is encoded as.
    static constexpr ZydisDecodedOperand kAx{.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {ZYDIS_REGISTER_AX}};
    mnemonic_ = "xchg";
    shown_ = {&kAx, &kAx};
    count_ = 2;
  }
  if (instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) {
    if (syntax == Syntax::kAtt) mnemonic_.insert(0, "l");
    rename(mnemonic_, {{"ret", "retf"}});
  }
  use_condition_names();
  fold_predicate();
  if (syntax == Syntax::kAtt) use_att_names();
  if (instruction.raw.prefix_count > 0) mnemonic_.insert(0, prefixes());
}

void Spelling::choose_operands(std::span<const ZydisDecodedOperand> all) {
  size_t count = instruction_.operand_count_visible;
  if (is_string_operation(instruction_)) count = 2;
  if (mnemonic_ == "nop") count = std::min<size_t>(count, 1);
  if (is_one_of(mnemonic_, {"blendvps", "blendvpd", "pblendvb", "sha256rnds2"})) count = 3;  // With xmm0.
  // Where st(0) is the only choice, it is shown for arithmetic and left out for moves and plain comparisons.
  const bool hides_top = is_x87(instruction_) && is_one_of(mnemonic_, {"fcom", "fcomp", "fucom", "fucomp"});
  for (const ZydisDecodedOperand& operand : all.first(std::min(count, all.size()))) {
    if (operand.encoding == ZYDIS_OPERAND_ENCODING_MASK) continue;
    if (hides_top && operand.visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT) continue;
    shown_[count_++] = &operand;
  }
}

void Spelling::use_condition_names() {
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!mnemonic_.starts_with(stem)) continue;
    std::string condition = mnemonic_.substr(stem.size());
    rename(condition, {{"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}});
    mnemonic_.replace(stem.size(), std::string::npos, condition);
  }
}

/// `vcmpltps` for `vcmpps` with the immediate 1.
void Spelling::fold_predicate() {
  static constexpr std::array<std::string_view, 32> kFloat{
      "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
      "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
      "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
      "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};
  if (count_ < 3 || shown_[count_ - 1]->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return;
  const uint64_t value = shown_[count_ - 1]->imm.value.u;
  if (mnemonic_.ends_with("pclmulqdq") && (value & ~uint64_t{0x11}) == 0) {
    mnemonic_.insert(mnemonic_.size() - 3, (value & 0x01) != 0 ? "hq" : "lq");
    mnemonic_.insert(mnemonic_.size() - 3, (value & 0x10) != 0 ? "h" : "l");
  } else if ((mnemonic_.starts_with("cmp") && value < 8) ||
             (mnemonic_.starts_with("vcmp") && value < kFloat.size()) ||
             (mnemonic_.starts_with("vpcmp") && mnemonic_.size() <= 7 && value < 7 && value != 3)) {
    mnemonic_.insert(mnemonic_.find("cmp") + 3, kFloat[value]);
  } else {
    return;
  }
  --count_;
}

void Spelling::use_att_names() {
  if (count_ == 0) {
    rename(mnemonic_, {{"cbw", "cbtw"},
                       {"cwde", "cwtl"},
                       {"cdqe", "cltq"},
                       {"cwd", "cwtd"},
                       {"cdq", "cltd"},
                       {"cqo", "cqto"}});
  } else if (is_one_of(mnemonic_, {"movzx", "movsx"}) || (mnemonic_ == "movsxd" && shown_[0]->size == 64)) {
    mnemonic_.resize(4);
    mnemonic_.append(integer_suffix(shown_[1]->size)).append(integer_suffix(shown_[0]->size));
  } else if (const auto memory = std::ranges::find_if(operands(), is_memory); memory != operands().end()) {
    mnemonic_ += att_suffix(**memory);
  } else if (is_x87(instruction_) && (instruction_.opcode & 0x04) != 0 &&
             (mnemonic_.starts_with("fsub") || mnemonic_.starts_with("fdiv"))) {
    // With st(i) as the destination, AT&T assemblers have always swapped the plain and the reversed forms.
    if (mnemonic_[4] == 'r') {
      mnemonic_.erase(4, 1);
    } else {
      mnemonic_.insert(4, "r");
    }
  }
}

/// What tells the size of the memory operand, if neither the mnemonic nor a register does.
std::string_view Spelling::att_suffix(const ZydisDecodedOperand& memory) const {
  const unsigned bits = memory.size;
  if (is_x87(instruction_)) {
    if (mnemonic_.starts_with("fi")) return bits == 16 ? "s" : bits == 32 ? "l" : "ll";
    if (mnemonic_.starts_with("fb")) return "";
    return bits == 32 ? "s" : bits == 64 ? "l" : bits == 80 ? "t" : "";
  }
  if (is_one_of(mnemonic_, {"vcvtpd2ps", "vcvtpd2dq", "vcvttpd2dq", "vcvtpd2udq", "vcvttpd2udq", "vcvtqq2ps",
                            "vcvtuqq2ps", "vfpclassps", "vfpclasspd"})) {
    if (instruction_.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID) return "";
    return bits == 128 ? "x" : bits == 256 ? "y" : mnemonic_.starts_with("vfp") ? "z" : "";
  }
  const bool register_has_other_size =
      is_one_of(mnemonic_, {"crc32", "shl", "shr", "sar", "rol", "ror", "rcl", "rcr", "ins", "outs"}) ||
      mnemonic_.find("si2s") != std::string::npos;
  if (register_has_other_size) return integer_suffix(bits);
  if (std::ranges::any_of(operands(), is_register)) return "";
  if (is_one_of(mnemonic_, {"push", "pop"})) return bits == 16 ? "w" : "";
  const bool has_many_sizes =
      is_one_of(mnemonic_, {"mov",  "cmp", "test", "nop", "add", "sub",  "and", "or",   "xor",
                            "adc",  "sbb", "inc",  "dec", "neg", "not",  "mul", "imul", "div",
                            "idiv", "bt",  "bts",  "btr", "btc", "movs", "cmps"});
  return has_many_sizes ? integer_suffix(bits) : "";
}

std::string Spelling::prefixes() const {
  std::string words;
  const bool compares = mnemonic_.starts_with("cmps") || mnemonic_.starts_with("scas");
  for (const auto& prefix : std::span(instruction_.raw.prefixes, instruction_.raw.prefix_count)) {
    if (prefix.type == ZYDIS_PREFIX_TYPE_MANDATORY && !is_string_operation(instruction_)) continue;
    switch (prefix.value) {
      case 0xf0:
        words += "lock ";
        break;
      case 0xf2:
        words += (instruction_.attributes & ZYDIS_ATTRIB_HAS_BND) != 0 ? "bnd " : "repnz ";
        break;
      case 0xf3:
        words += is_string_operation(instruction_) && !compares ? "rep " : "repz ";
        break;
      case 0x66:
        if (prefix.type == ZYDIS_PREFIX_TYPE_IGNORED) words += "data16 ";
        break;
      case 0x2e:
        words += "cs ";
        break;
      case 0x3e:
        words += (instruction_.attributes & ZYDIS_ATTRIB_HAS_NOTRACK) != 0 ? "notrack " : "ds ";
        break;
      default:  // The others show in the operands, or have no effect.
        break;
    }
  }
  return words;
}

}  // namespace vmscope::machine
