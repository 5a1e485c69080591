#include "formats/sources/text.h"

#include <algorithm>
#include <cctype>

namespace vmscope::formats {
namespace {

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Splits the head of a source file into words, string literals and single characters.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }

  std::string_view take() {
    const std::string_view taken = next_;
    skip_blanks();
    size_t length = std::ranges::find_if_not(rest_, is_word_part) - rest_.begin();
    if (rest_.starts_with('"')) length = end_of("\"", 1);
    next_ = rest_.substr(0, std::max<size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    return taken;
  }

  bool take(std::string_view expected) { return next_ == expected && !take().empty(); }

  /// `a.b.c`
  std::string take_name() {
    std::string name(take());
    while (take(".")) name.append(".").append(take());
    std::erase(name, '`');
    return name;
  }

  void skip_brackets() {
    for (int depth = 0; depth > 0 ? !next_.empty() : next_ == "(" || next_ == "[";) {
      const std::string_view token = take();
      if (token == "(" || token == "[") ++depth;
      if (token == ")" || token == "]") --depth;
    }
  }

 private:
  static bool is_word_part(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '`' || c >= 0x80;
  }

  size_t end_of(std::string_view closer, size_t from) const {
    const size_t found = rest_.find(closer, from);
    return found == std::string_view::npos ? rest_.size() : found + closer.size();
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("/*")) {
        rest_.remove_prefix(end_of("*/", 2));
      } else if (rest_.starts_with("//") || rest_.starts_with("#!")) {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  std::string_view rest_;
  std::string_view next_;
};

}  // namespace

std::vector<std::string> source_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (text = without_byte_order_mark(text); !text.empty();) {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; });
    text.remove_prefix(lines.emplace_back(text.begin(), end).size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

std::string declared_package(std::string_view text) {
  Tokens tokens(without_byte_order_mark(text));
  while (tokens.take("@")) {  // Kotlin's `@file:JvmName("A")`, or the annotation of a package.
    if (tokens.take("file")) tokens.take(":");
    if (tokens.peek() != "[") tokens.take_name();
    tokens.skip_brackets();
  }
  std::string package;
  while (tokens.take("package")) {  // In Scala, several add up.
    tokens.take("object");
    package.append(package.empty() ? "" : ".").append(tokens.take_name());
    if (!tokens.take(";") && !tokens.take("{")) tokens.take(":");
  }
  return package;
}

}  // namespace vmscope::formats
