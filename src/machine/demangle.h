#pragma once

#include <string>

namespace vmscope::machine {

/// A symbol as a frame's name: `Foo::bar`, with no return type, parameters, version or clone suffix.
std::string function_name(const std::string& symbol);

}  // namespace vmscope::machine
