#include "model/descriptors.h"

#include <algorithm>
#include <array>

namespace vmscope::model {

std::string take_type(std::string_view& descriptor) {
  constexpr std::string_view kLetters = "BCDFIJSZV";
  constexpr std::array kPrimitives = {"byte", "char",  "double",  "float", "int",
                                      "long", "short", "boolean", "void"};
  std::string brackets;
  for (; descriptor.starts_with('['); descriptor.remove_prefix(1)) brackets += "[]";
  if (descriptor.empty()) return brackets;
  if (const size_t primitive = kLetters.find(descriptor.front()); primitive != std::string_view::npos) {
    descriptor.remove_prefix(1);
    return kPrimitives[primitive] + brackets;
  }
  std::string name(descriptor.substr(1, descriptor.find(';', 1) - 1));
  descriptor.remove_prefix(std::min(descriptor.size(), name.size() + 2));
  std::ranges::replace(name, '/', '.');
  return name + brackets;
}

std::string parameter_list(std::string_view method_descriptor) {
  std::string list;
  if (method_descriptor.starts_with('(')) method_descriptor.remove_prefix(1);
  while (!method_descriptor.empty() && method_descriptor.front() != ')') {
    const std::string type = take_type(method_descriptor);
    list += (list.empty() ? "" : ", ") + type.substr(type.rfind('.') + 1);
  }
  return '(' + list + ')';
}

Match match_method(std::string_view wanted, std::string_view name, std::string_view descriptor) {
  const std::string_view name_part = wanted.substr(0, wanted.find('('));
  if (name.find(name_part) == std::string_view::npos ||
      (name_part != wanted &&
       (std::string(name) + parameter_list(descriptor)).find(wanted) == std::string::npos)) {
    return Match::kNone;
  }
  if (!name.ends_with(name_part)) return Match::kPart;
  name.remove_suffix(name_part.size());
  return name.empty() || name.back() == '.' || name.back() == '$' ? Match::kWhole : Match::kPart;
}

}  // namespace vmscope::model
