#pragma once

#include <string>
#include <string_view>

namespace vmscope::os {

/// The path of a file that comes with this program, in `lib/vmscope` beside its `bin`. Throws Error, which
/// calls it `description`, if it is not there.
std::string bundled_library(std::string_view file_name, std::string_view description);

}  // namespace vmscope::os
