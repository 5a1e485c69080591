#include "machine/x86_64/registers.h"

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

}  // namespace vmscope::machine
