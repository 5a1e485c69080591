#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vmscope::formats {

/// Splits at LF, CRLF and CR, as a Java compiler does, and drops a UTF-8 byte order mark.
std::vector<std::string> source_lines(std::string_view text);

/// The package that Java, Kotlin, Scala or Groovy source begins by declaring; empty if it declares none.
std::string declared_package(std::string_view text);

}  // namespace vmscope::formats
