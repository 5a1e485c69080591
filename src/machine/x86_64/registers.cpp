#include "machine/x86_64/registers.h"

#include <sys/user.h>

#include <algorithm>
#include <cstring>

namespace vmscope::machine {

Registers::Registers(const std::array<Register, kRegisterCount>& order, std::span<const std::byte> words)
    : known_(mask_of(kRip) * 2 - 1) {
  for (size_t i = 0; i < order.size(); ++i) std::memcpy(&values_[order[i]], &words[i * kWordSize], kWordSize);
}

Registers Registers::from_perf(std::span<const std::byte> words) {
  return Registers(
      {kRax, kRbx, kRcx, kRdx, kRsi, kRdi, kRbp, kRsp, kRip, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15},
      words);
}

Registers Registers::from_signal_context(std::span<const std::byte> words) {
  return Registers(
      {kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15, kRdi, kRsi, kRbp, kRbx, kRdx, kRax, kRcx, kRsp, kRip},
      words);
}

Registers Registers::from_ptrace(std::span<const std::byte> words) {
  user_regs_struct user{};
  std::memcpy(&user, words.data(), std::min(words.size(), sizeof user));
  const std::array values = {user.rax, user.rdx, user.rcx, user.rbx, user.rsi, user.rdi,
                             user.rbp, user.rsp, user.r8,  user.r9,  user.r10, user.r11,
                             user.r12, user.r13, user.r14, user.r15, user.rip};
  Registers registers;
  for (size_t i = 0; i < values.size(); ++i) registers.set(static_cast<Register>(i), values[i]);
  return registers;
}

}  // namespace vmscope::machine
