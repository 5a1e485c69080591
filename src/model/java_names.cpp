#include "model/java_names.h"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

#include "model/descriptors.h"

namespace vmscope::model {

std::string class_display_name(std::string_view internal_name) {
  if (internal_name.starts_with('[')) return from_modified_utf8(take_type(internal_name));
  constexpr std::string_view kAddress = "+0x";
  if (const size_t address = internal_name.rfind(kAddress);
      address != std::string_view::npos &&
      internal_name.find_first_not_of("0123456789abcdef", address + kAddress.size()) ==
          std::string_view::npos) {
    internal_name = internal_name.substr(0, address);
  }
  constexpr std::string_view kLambda = "$$Lambda";
  if (const size_t lambda = internal_name.rfind(kLambda);
      lambda != std::string_view::npos &&
      internal_name.find_first_not_of("$0123456789", lambda + kLambda.size()) == std::string_view::npos) {
    internal_name = internal_name.substr(0, lambda + kLambda.size());
  }
  std::string name = from_modified_utf8(internal_name);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string from_modified_utf8(std::string_view text) {
  std::u16string units;
  for (const unsigned char byte : text) {
    if (byte >> 6 == 0b10 && !units.empty()) {
      units.back() = static_cast<char16_t>(units.back() << 6 | (byte & 0x3F));
    } else {
      units.push_back(static_cast<char16_t>(byte & (byte < 0x80 ? 0x7F : byte < 0xE0 ? 0x1F : 0x0F)));
    }
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace vmscope::model
