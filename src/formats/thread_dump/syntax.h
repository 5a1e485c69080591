#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/frames.h"
#include "model/thread_dump.h"

/// The pieces that dumps are made of, each parsed on its own.
namespace vmscope::formats::thread_dump {

/// Removes `start` from the front of `text`, if it is there.
inline bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// Removes and returns the digits at the front.
std::string_view take_digits(std::string_view& text);

/// The number that `text` starts with.
std::optional<uint64_t> leading_number(std::string_view text, int base = 10);

/// HotSpot prints modified UTF-8, and Java code the standard one.
std::string standard_utf8(std::string_view text);

/// Since the Unix epoch, for `2024-05-01 12:00:00` in local time or `2024-05-01T12:00:00.5Z`.
std::optional<Nanos> parse_time(std::string_view text);

struct Header {
  enum class Style : uint8_t { kHotSpot, kJmx, kDumpToFile };

  Style style{};
  std::string_view quoted_name;  ///< The line up to the closing quote, without any `#ID ` in front.
  std::string_view state;        ///< `Thread.State`'s name, if the header has it.
  model::DumpedThread thread;    ///< All but the name and the state.
};
/// A thread's first line or, if its name holds line breaks, the last line of that.
std::optional<Header> parse_header(std::string_view line);

/// `java.base/java.util.HashMap.get(HashMap.java:556)`, or with the module inside the brackets.
model::FrameId parse_frame(std::string_view text, model::Frames& frames);

/// `<0x7f0> (a java.lang.Object)` or `java.lang.Object@7f0`. What else stands there is an unknown object.
model::LockUse parse_object(model::LockUse::Kind kind, std::string_view text);
/// What follows the dash of a lock line. An object on its own is kOwned.
std::optional<model::LockUse> parse_lock(std::string_view text);

}  // namespace vmscope::formats::thread_dump
