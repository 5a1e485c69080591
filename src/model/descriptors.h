#pragma once

#include <string>
#include <string_view>

namespace vmscope::model {

/// Removes one type from the front of a class file's descriptor, and spells it as Java does:
/// `java.lang.String[]` for `[Ljava/lang/String;`.
std::string take_type(std::string_view& descriptor);

/// `(int, String[])` for `(I[Ljava/lang/String;)V`.
std::string parameter_list(std::string_view method_descriptor);

enum class Match : unsigned char { kNone, kPart, kWhole };

/// How a METHOD of the command line fits a method. It is a part of `package.Class.method`, or with a `(` of
/// the signature. kWhole is all of the name after some `.` or `$`; if any method has that, those with kPart
/// are not meant.
Match match_method(std::string_view wanted, std::string_view name, std::string_view descriptor);

}  // namespace vmscope::model
