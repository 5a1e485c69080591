#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace vmscope::machine {

enum class Syntax : uint8_t { kIntel, kAtt };

struct AssemblyText {
  size_t length = 0;  ///< Of the instruction, in bytes.
  std::string text;   ///< Spelled as objdump does. A jump or call has its destination as an absolute `0x...`.
  /// The destination of a direct jump or call, or what a rip-relative operand refers to. `text` ends with it.
  std::optional<uint64_t> target;

  /// For a caller that has a better name for `target` than its number.
  std::string_view text_before_target() const {
    return std::string_view(text).substr(0, target ? text.rfind("0x") : text.size());
  }
};

/// The instruction that `bytes` begin with, as it reads at `address`. Nothing if there is no valid one.
/// Thread-safe.
std::optional<AssemblyText> assembly_text(std::span<const std::byte> bytes, uint64_t address, Syntax syntax);

}  // namespace vmscope::machine
