#include "machine/x86_64/registers.h"

#include "os/remote_memory.h"

namespace vmscope::machine {
namespace {

Registers in_order(const std::array<Register, kRegisterCount>& order, std::span<const std::byte> words) {
  Registers registers;
  for (size_t i = 0; i < order.size(); ++i)
    registers.set(order[i], os::CopiedBytes{0, words}.read(i * kWordSize));
  return registers;
}

}  // namespace

Registers Registers::from_perf(std::span<const std::byte> words) {
  return in_order(
      {kRax, kRbx, kRcx, kRdx, kRsi, kRdi, kRbp, kRsp, kRip, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15},
      words);
}

Registers Registers::from_signal_context(std::span<const std::byte> words) {
  return in_order(
      {kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15, kRdi, kRsi, kRbp, kRbx, kRdx, kRax, kRcx, kRsp, kRip},
      words);
}

}  // namespace vmscope::machine
