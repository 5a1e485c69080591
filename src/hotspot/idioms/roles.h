#pragma once

#include <vector>

#include "hotspot/idioms/decoded_code.h"
#include "hotspot/idioms/role.h"

namespace vmscope::hotspot {

struct Roles {
  std::vector<Role> by_instruction;
  /// For each branch that leaves for a trap or a throw, that call; otherwise DecodedCode::kNone.
  std::vector<DecodedCode::Index> failure;
};

Roles find_roles(const DecodedCode& code);

}  // namespace vmscope::hotspot
