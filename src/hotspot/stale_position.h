#pragma once

#include <functional>
#include <optional>
#include <span>

#include "model/machine_code.h"

namespace vmscope::hotspot {

/// A scope of a compilation, and a bci in it.
using ScopedBci = std::pair<uint32_t, int32_t>;

/// C2 inlines the calls that box a number last. In JDK 17 to 25 it then gives the position of one such call
/// to most instructions that it makes afterwards, wherever they are. This finds that position among those of
/// a method's debug information, by its being next to most others. `bytecode_of` takes an index into
/// `positions`.
std::optional<ScopedBci> find_stale_position(std::span<const ScopedBci> positions,
                                             const std::function<std::string(size_t)>& bytecode_of);

std::optional<ScopedBci> find_stale_position(const model::MachineCode& code);

}  // namespace vmscope::hotspot
