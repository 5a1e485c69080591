#include "formats/thread_dump/log_lines.h"

#include <algorithm>
#include <cctype>

#include "formats/thread_dump/syntax.h"

namespace vmscope::formats::thread_dump {

std::string_view trimmed(std::string_view line) {
  // syslog spells a tab as `#011`.
  while (take(line, "\t") || take(line, " ") || take(line, "#011")) continue;
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

bool starts_exception(std::string_view line) {
  line = line.substr(0, line.find(": "));
  return line.ends_with("Exception") || line.ends_with("Error") || line.ends_with("Throwable") ||
         line.starts_with("Exception in thread ") || line == "Caused by";
}

bool LinePrefix::take_from(std::string_view& line) const {
  std::string_view rest = line;
  bool in_name = false;
  for (std::string_view example = example_; !example.empty();) {
    const unsigned char c = example.front();
    if (std::isdigit(c) != 0) {
      const std::string_view expected = take_digits(example);
      const std::string_view found = take_digits(rest);
      if (found.empty() || (in_name && found != expected)) return false;
      in_name = false;
    } else if (c == ' ' &&
               example.find_first_not_of(' ') != std::string_view::npos) {  // Numbers may be padded.
      if (!rest.starts_with(' ')) return false;
      while (take(example, " ")) continue;
      while (take(rest, " ")) continue;
      in_name = false;
    } else {
      if (!take(rest, example.substr(0, 1))) return false;
      example.remove_prefix(1);
      in_name = std::islower(c) != 0 || (in_name && (c == '-' || c == '_'));
    }
  }
  line = rest;
  return true;
}

void NameLines::offer(std::string_view line) {
  constexpr size_t kMostLines = 100;
  const bool opens = trimmed(line).starts_with('"');
  if (lines_.size() == kMostLines || (opens && !has_open_quote())) clear();
  if (lines_.empty() && !opens) return;
  lines_.push_back(lines_.empty() ? line.substr(line.find('"')) : line);
  quotes_ += std::ranges::count(line, '"');
}

std::optional<std::string> NameLines::end(std::string_view line, std::string_view quoted_end) {
  std::string name;
  if (!quoted_end.starts_with('"') || has_open_quote()) {
    if (lines_.empty()) return std::nullopt;
    for (const std::string_view earlier : lines_) name.append(earlier).append("\n");
    name.append(line.data(), quoted_end.data());
  }
  clear();
  return standard_utf8(std::string_view(name.append(quoted_end)).substr(1));
}

}  // namespace vmscope::formats::thread_dump
