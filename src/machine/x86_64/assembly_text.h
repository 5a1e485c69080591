#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace vmscope::machine {

enum class Syntax : uint8_t { kIntel, kAtt };

struct AssemblyText {
  size_t length = 0;  ///< Of the instruction, in bytes.
  std::string text;   ///< Spelled as objdump does. A jump or call has its destination as an absolute `0x...`.
};

/// The instruction that `bytes` begin with, as it reads at `address`. Nothing if there is no valid one.
std::optional<AssemblyText> assembly_text(std::span<const std::byte> bytes, uint64_t address, Syntax syntax);

}  // namespace vmscope::machine
