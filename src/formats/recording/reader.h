#pragma once

#include <string>
#include <string_view>

#include "model/profile.h"

namespace vmscope::formats {

/// Whether a file that starts with `head`, of 8 bytes or more, is a `.vmscope` file.
bool is_recording(std::string_view head);

/// Reads the content of a `.vmscope` file up to its last whole block; `path` is for messages. A note in the
/// profile tells of damage or a missing end. Throws Error if the file's header is cut off or of another
/// version.
///
/// Whatever the bytes, every id in the profile is valid, and no sum of its weights overflows.
model::Profile read_recording(std::string_view file, const std::string& path);

}  // namespace vmscope::formats
