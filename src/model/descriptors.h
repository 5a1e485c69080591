#pragma once

#include <string>
#include <string_view>

namespace vmscope::model {

/// Removes one type from the front of a class file's descriptor, and spells it as Java does:
/// `java.lang.String[]` for `[Ljava/lang/String;`.
std::string take_type(std::string_view& descriptor);

/// `(int, String[])` for `(I[Ljava/lang/String;)V`.
std::string parameter_list(std::string_view method_descriptor);

}  // namespace vmscope::model
