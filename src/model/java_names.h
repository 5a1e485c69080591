#pragma once

#include <string>
#include <string_view>

namespace vmscope::model {

/// `java.util.Map$Entry` for `java/util/Map$Entry`, `int[]` for `[I`. What makes a lambda's or hidden class's
/// name differ from run to run, its address and its serial number, is left out.
std::string class_display_name(std::string_view internal_name);

/// Converts the class file's modified UTF-8, in which a character beyond U+FFFF is two surrogates.
std::string from_modified_utf8(std::string_view text);

}  // namespace vmscope::model
