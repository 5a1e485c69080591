#pragma once

#include "model/machine_code.h"

namespace vmscope::hotspot {

/// C2 inlines the calls that box a number last. In JDK 17 to 25 it then gives the position of one such call
/// to most instructions that it makes afterwards, wherever they are. This finds an entry with that position,
/// by its being next to most others. Null if there is none.
const model::MachineCode::Position* find_stale_position(const model::MachineCode& code);

}  // namespace vmscope::hotspot
