#include "views/text.h"

#include <boost/nowide/utf/utf.hpp>
#include <fmt/format.h>

#include <clocale>
#include <cmath>
#include <cwchar>

namespace vmscope::views {
namespace {

struct Character {
  std::string_view bytes;
  char32_t code = 0;
  bool valid = false;  ///< If not, `bytes` is the one byte at which decoding failed.
};

Character take_character(std::string_view& text) {
  const char* end = text.data();
  const char32_t code = boost::nowide::utf::utf_traits<char>::decode(end, text.data() + text.size());
  const bool valid = boost::nowide::utf::is_valid_codepoint(code);
  const std::string_view bytes = text.substr(0, valid ? end - text.data() : 1);
  text.remove_prefix(bytes.size());
  return {bytes, valid ? code : static_cast<unsigned char>(bytes[0]), valid};
}

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f);
}

/// Unicode's Bidi_Control characters, and the line and paragraph separators.
bool rearranges_text(char32_t code) {
  return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

size_t columns(char32_t code) {
  if (code < 0x80) return 1;
  // wcwidth knows only ASCII in the "C" locale, which the rest of the program relies on.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

/// For values below 999.5, which "g" never writes with an exponent.
std::string three_digits(double value, std::string_view unit) {
  return fmt::format("{:.3g} {}", value, unit);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [bytes, code, valid] = take_character(text);
    if (code == '\n') {
      result += "\\n";
    } else if (!valid || is_control(code)) {
      result += fmt::format("\\x{:02x}", uint32_t{code});
    } else if (rearranges_text(code)) {
      result += fmt::format("\\u{:04x}", uint32_t{code});
    } else {
      result += bytes;
    }
  }
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += columns(take_character(text).code);
  return width;
}

std::string elide(std::string_view text, size_t width) {
  size_t remaining = display_width(text);
  if (remaining <= width) return std::string(text);
  if (width == 0) return {};

  size_t room = width - 1;
  const size_t tail_room = room - room / 4;
  std::string head;
  while (room > tail_room) {
    const Character character = take_character(text);
    const size_t taken = columns(character.code);
    head += character.bytes;
    room -= taken;
    remaining -= taken;
  }
  while (remaining > room) remaining -= columns(take_character(text).code);
  return fmt::format("{}…{}", head, text);
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  size_t used = 0;
  for (size_t start = 0; start < text.size();) {
    const std::string_view word = text.substr(start, text.find(' ', start) - start);
    start += word.size() + 1;
    const size_t needed = display_width(word);
    if (lines.empty() || used + 1 + needed > width) {
      lines.emplace_back(word);
      used = needed;
    } else {
      lines.back().append(" ").append(word);
      used += 1 + needed;
    }
  }
  return lines;
}

std::string format_duration(Nanos duration) {
  auto value = static_cast<double>(duration.count());
  if (value == 0) return "0 s";
  for (const std::string_view unit : {"ns", "us", "ms"}) {
    if (std::abs(value) < 999.5) return three_digits(value, unit);
    value /= 1000;
  }
  const int64_t seconds = std::llround(value);
  if (seconds < 120) return three_digits(value, "s");
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  const int64_t minutes = std::llround(value / 60);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string format_count(uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(uint64_t bytes) {
  auto value = static_cast<double>(bytes);
  for (const std::string_view unit : {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}) {
    if (value < 999.5) return three_digits(value, unit);
    value /= 1024;
  }
  return three_digits(value, "EiB");
}

std::string format_percent(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * share);
}

}  // namespace vmscope::views
