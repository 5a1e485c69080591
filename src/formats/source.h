#pragma once

#include <string>

#include "model/profile.h"

namespace vmscope::formats {

/// Reads a file whose kind is told from its content. What a damaged or cut-off file lacks is stated in the
/// profile's notes. Throws Error if the file cannot be read or is of no known kind.
model::Profile read_source(const std::string& path);

}  // namespace vmscope::formats
