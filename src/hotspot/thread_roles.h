#pragma once

#include <string>

#include "model/profile.h"

namespace vmscope::hotspot {

struct ThreadRole {
  model::ThreadKind kind = model::ThreadKind::kNative;
  /// The C++ class of a thread of the VM's own, for where it has no name: `GCTaskThread`. Otherwise empty.
  std::string class_name;
};

/// What a thread that has run no Java code is for, from its name and one of its stacks.
ThreadRole role_of(std::string_view name, const model::Profile& profile, model::StackId stack);

}  // namespace vmscope::hotspot
