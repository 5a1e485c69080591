#include "machine/call_frame_rule.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>
#include <memory>

namespace vmscope::machine {
namespace {

std::optional<uint64_t> combine(uint8_t atom, uint64_t left, uint64_t right) {
  switch (atom) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right & 63);
    case DW_OP_ge:
      return left >= right ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<CallFrameRule> CallFrameRule::find(Dwarf_CFI* tables, uint64_t address) {
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(tables, address, &found) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);

  CallFrameRule rule;
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (dwarf_frame_info(found, nullptr, nullptr, &rule.is_signal_frame_) != kPc ||
      dwarf_frame_cfa(found, &ops, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  const auto copy = [&] {
    Expression expression;
    for (const Dwarf_Op& op : std::span(ops, count)) expression.push_back({op.atom, op.number, op.number2});
    return expression;
  };
  if (count == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < kRegisterCount) {
    rule.base_ = static_cast<Register>(ops[0].number);
    rule.base_offset_ = static_cast<int32_t>(ops[0].number2);
  } else {
    rule.frame_address_ = copy();
  }

  for (size_t number = 0; number < kRegisterCount; ++number) {
    const auto reg = static_cast<Register>(number);
    if (reg == kSp || !(rule.is_signal_frame_ || reg == kPc || (kKeptByCall & mask_of(reg)) != 0)) continue;
    std::array<Dwarf_Op, 3> storage{};
    if (dwarf_frame_register(found, reg, storage.data(), &ops, &count) != 0) return std::nullopt;
    if (count == 0) {
      rule.is_root_ = reg == kPc && ops != nullptr;  // Undefined, as opposed to unchanged.
    } else if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst) {
      rule.saved_.push_back({reg, static_cast<int32_t>(ops[1].number)});
    } else {
      rule.computed_.push_back({reg, copy()});
    }
  }
  return rule;
}

/// The subset of DWARF that compilers and libc put into `.eh_frame`.
std::optional<uint64_t> CallFrameRule::evaluate(const Expression& expression, const Registers& registers,
                                                uint64_t frame_address, StackReader& stack) {
  const auto register_plus = [&](uint64_t number, uint64_t offset) {
    const auto value = number < kRegisterCount ? registers[static_cast<Register>(number)] : std::nullopt;
    return value ? std::optional(*value + offset) : std::nullopt;
  };
  boost::container::small_vector<uint64_t, 8> values;
  const auto pop = [&] {
    if (values.empty()) return uint64_t{0};
    const uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  for (const auto& [atom, operand, second_operand] : expression) {
    std::optional<uint64_t> result;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      result = atom - DW_OP_lit0;
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
      result = operand;
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      result = register_plus(atom - DW_OP_breg0, operand);
    } else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
      result = register_plus(operand, atom == DW_OP_bregx ? second_operand : 0);
    } else if (atom == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (atom == DW_OP_plus_uconst) {
      result = pop() + operand;
    } else if (atom == DW_OP_deref) {
      result = stack.word(pop());
    } else if (atom == DW_OP_stack_value) {
      result = pop();
    } else {
      const uint64_t right = pop();
      result = combine(atom, pop(), right);
    }
    if (!result) return std::nullopt;
    values.push_back(*result);
  }
  return pop();
}

bool CallFrameRule::step(Registers& registers, StackReader& stack) const {
  auto frame_address =
      frame_address_.empty() ? registers[base_] : evaluate(frame_address_, registers, 0, stack);
  if (!frame_address) return false;
  *frame_address += base_offset_;

  boost::container::small_vector<std::optional<uint64_t>, kRegisterCount> computed;
  for (const auto& [reg, location] : computed_) {
    const auto result = evaluate(location, registers, *frame_address, stack);
    const bool is_value = location.back().atom == DW_OP_stack_value || location.back().atom == DW_OP_regx;
    computed.push_back(result && !is_value ? stack.word(*result) : result);
  }
  registers.forget(~kKeptByCall);
  for (size_t i = 0; i < computed.size(); ++i) registers.set(computed_[i].reg, computed[i]);
  for (const auto& [reg, offset] : saved_) {
    // In an epilogue the tables still give the slot of a register that has been popped.
    const uint64_t slot = *frame_address + offset;
    if (slot >= stack.low()) registers.set(reg, stack.word(slot));
  }
  registers.set(kSp, frame_address);
  return registers[kPc].has_value();
}

}  // namespace vmscope::machine
