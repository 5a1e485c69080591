#include "formats/thread_dump/syntax.h"

#include <algorithm>
#include <charconv>
#include <ctime>

#include "model/java_names.h"
#include "model/jstack_words.h"

namespace vmscope::formats::thread_dump {
namespace {

using model::LockUse;
namespace jstack = model::jstack;

constexpr size_t kAbsent = std::string_view::npos;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string_view take_word(std::string_view& text) {
  while (take(text, " ")) continue;
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

/// The part of `unit` that the digits after a decimal mark stand for. HotSpot uses the locale's mark.
Nanos take_fraction(std::string_view& text, Nanos unit) {
  Nanos sum{};
  if (take(text, ".") || take(text, ",")) {
    for (const char digit : take_digits(text)) sum += (unit /= 10) * (digit - '0');
  }
  return sum;
}

std::optional<Nanos> parse_milliseconds(std::string_view text) {
  constexpr uint64_t kMost = 1'000'000'000'000;
  const auto whole = leading_number(take_digits(text));
  const Nanos fraction = take_fraction(text, std::chrono::milliseconds(1));
  if (!whole || *whole > kMost || text != "ms") return std::nullopt;
  return std::chrono::milliseconds(*whole) + fraction;
}

bool is_state_name(std::string_view word) {
  return word == "RUNNABLE" || word == "BLOCKED" || word == "WAITING" || word == "TIMED_WAITING";
}

Header with_attributes(Header::Style style, std::string_view quoted_name, std::string_view rest) {
  Header header{.style = style, .quoted_name = quoted_name};
  model::DumpedThread& thread = header.thread;
  thread.is_java = style != Header::Style::kHotSpot || rest.ends_with(']');
  for (std::string_view word; !(word = take_word(rest)).empty() && word != "owned";) {
    if (take(word, "#") || take(word, "Id=") || take(word, "id=") || take(word, "t@")) {
      thread.java_id = leading_number(word);
      thread.is_java = true;
    } else if (take(word, "nid=") || (take(word, "[") && !word.starts_with("0x"))) {
      const int base = take(word, "0x") ? 16 : 10;
      if (const auto id = leading_number(word, base); id > 0U && id <= UINT32_MAX) thread.os_id = *id;
    } else if (take(word, "prio=")) {
      thread.priority = leading_number(word);
    } else if (take(word, "cpu=")) {
      thread.cpu = parse_milliseconds(word);
    } else if (take(word, "state="); is_state_name(word)) {
      header.state = word;
    }
    thread.is_daemon |= word == "daemon";
    thread.is_virtual |= word == "virtual";
  }
  return header;
}

/// Without the loader and module before it, and the address or hash that follows a hidden class.
std::string class_name(std::string_view text) {
  if (const size_t slash = text.rfind('/'); slash < text.size() - 1 && is_digit(text[slash + 1]))
    text = text.substr(0, slash);
  text.remove_prefix(text.rfind('/') + 1);
  return text.find("$$Lambda") != kAbsent ? model::class_display_name(text) : standard_utf8(text);
}

}  // namespace

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<uint64_t> leading_number(std::string_view text, int base) {
  uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc()) return {};
  return number;
}

std::string standard_utf8(std::string_view text) {
  const bool has_surrogates = std::ranges::adjacent_find(text, [](unsigned char first, unsigned char second) {
                                return first == 0xed && second >> 4 == 0xa;
                              }) != text.end();
  return has_surrogates ? model::from_modified_utf8(text) : std::string(text);
}

std::optional<Nanos> parse_time(std::string_view text) {
  constexpr int kLastYear = 2200 - 1900;  // Nanoseconds overflow soon after.
  const bool is_utc = text.ends_with('Z');
  const std::string terminated(text);
  std::tm fields{};
  fields.tm_isdst = -1;
  const char* end = strptime(terminated.c_str(), is_utc ? "%Y-%m-%dT%T" : "%Y-%m-%d %T", &fields);
  if (end == nullptr || fields.tm_year < 70 || fields.tm_year > kLastYear) return std::nullopt;
  text.remove_prefix(end - terminated.c_str());
  return std::chrono::seconds(is_utc ? timegm(&fields) : mktime(&fields)) +
         take_fraction(text, std::chrono::seconds(1));
}

std::optional<Header> parse_header(std::string_view line) {
  const size_t last_quote = line.rfind('"');
  if (last_quote == kAbsent) return std::nullopt;
  const std::string_view tail = line.substr(last_quote + 1);
  if (tail.find(" tid=0x") != kAbsent)
    return with_attributes(Header::Style::kHotSpot, line.substr(0, last_quote), tail);

  if (std::string_view rest = line; take(rest, "#")) {
    const auto id = leading_number(take_digits(rest));
    if (id && take(rest, " ") && rest.starts_with('"') && rest.size() > tail.size() + 1) {
      rest.remove_suffix(tail.size() + 1);
      Header header = with_attributes(Header::Style::kDumpToFile, rest, tail);
      header.thread.java_id = id;
      return header;
    }
  }

  // JMX may name the owner of a lock, in quotes, later in the line.
  const size_t quote = line.substr(0, line.find(" owned by \"")).rfind('"');
  if (quote == kAbsent) return std::nullopt;
  const std::string_view rest = line.substr(quote + 1);
  Header header = with_attributes(Header::Style::kJmx, line.substr(0, quote), rest);
  if (!header.thread.java_id || (header.state.empty() && !rest.starts_with(" - Thread t@"))) return {};
  return header;
}

model::FrameId parse_frame(std::string_view text, model::Frames& frames) {
  const size_t bracket = text.rfind('(');
  const std::string_view name = text.substr(0, bracket);
  if (name.starts_with('[') && name.ends_with(']')) return frames.intern_marker(name);

  std::string_view file = bracket == kAbsent ? "" : text.substr(bracket + 1);
  file = file.substr(0, file.rfind(')'));
  file.remove_prefix(file.rfind('/') + 1);
  model::Frame frame;
  if (const size_t colon = file.rfind(':'); colon != kAbsent) {
    if (const auto line = leading_number(file.substr(colon + 1)); line <= UINT32_MAX)
      frame.line = line.value_or(0);
    file = file.substr(0, colon);
  }
  if (file == jstack::kNativeMethod) frame.kind = model::FrameKind::kNativeMethod;
  if (file == jstack::kNativeMethod || file == jstack::kUnknownSource) file = {};

  const size_t dot = std::min(name.rfind('.'), name.size());
  frame.function = frames.intern(model::Function{
      class_name(name.substr(0, dot)) + standard_utf8(name.substr(dot)), standard_utf8(file)});
  return frames.intern(frame);
}

LockUse parse_object(LockUse::Kind kind, std::string_view text) {
  LockUse use{.kind = kind};
  text = text.substr(0, text.find(" owned by \""));
  const bool in_brackets = take(text, "<");
  std::string_view id = text;
  if (const size_t type = text.find("(a "); type != kAbsent) {
    use.type = standard_utf8(text.substr(type + 3, text.rfind(')') - type - 3));
  } else if (const size_t at = text.rfind('@'); at != kAbsent) {
    use.type = text.substr(0, at);
    id = text.substr(at + 1);
  } else if (!in_brackets) {
    return use;
  }
  take(id, "0x");
  id = id.substr(0, id.find_first_of(">,"));
  if (id.find(' ') == kAbsent) use.object = leading_number(id, 16).value_or(0);
  return use;
}

std::optional<LockUse> parse_lock(std::string_view text) {
  using enum LockUse::Kind;
  if (take(text, jstack::kLockWords[model::index(kClassInit)]))
    return LockUse{.kind = kClassInit, .type = standard_utf8(text)};
  for (const LockUse::Kind kind : {kLocked, kEntering, kWaitingOn, kRelocking, kParkedOn, kEliminated}) {
    const std::string_view words = jstack::kLockWords[model::index(kind)];
    if (!take(text, words.substr(0, words.find_last_not_of(' ') + 2))) continue;
    take(text, " ");
    return parse_object(kind, text);
  }
  if (take(text, "blocked on ")) return parse_object(kEntering, text);
  LockUse owned = parse_object(kOwned, text);
  if (owned.object == 0 && !text.starts_with('<')) return std::nullopt;
  return owned;
}

}  // namespace vmscope::formats::thread_dump
