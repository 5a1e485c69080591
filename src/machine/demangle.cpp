#include "machine/demangle.h"

#include <boost/core/demangle.hpp>

namespace vmscope::machine {
namespace {

std::string_view without_parameters(std::string_view name) {
  int depth = 0;
  for (size_t i = name.rfind(')'); i != std::string_view::npos; --i) {
    depth += static_cast<int>(name[i] == ')') - static_cast<int>(name[i] == '(');
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

/// Only templates have their return type in the symbol. It ends at the last space outside any brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < name.size() && !(depth == 0 && name.substr(i).starts_with("operator")); ++i) {
    if (name[i] == '<' || name[i] == '(') ++depth;
    if (name[i] == '>' || name[i] == ')') --depth;
    if (name[i] == ' ' && depth == 0) start = i + 1;
  }
  return name.substr(start);
}

}  // namespace

std::string function_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) {
    // Go's names hold dots of their own, so only the compiler's known suffixes go.
    size_t end = symbol.find('@');
    for (const char* suffix : {".cold", ".part.", ".isra.", ".constprop."})
      end = std::min(end, symbol.find(suffix));
    return symbol.substr(0, end);
  }
  const std::string demangled = boost::core::demangle(symbol.substr(0, symbol.find_first_of(".@")).c_str());
  return std::string(without_return_type(without_parameters(demangled)));
}

}  // namespace vmscope::machine
