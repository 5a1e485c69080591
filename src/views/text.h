#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/clock.h"

namespace vmscope::views {

/// Any bytes as one line of valid UTF-8 that a terminal only displays. Control characters, line separators,
/// bidirectional controls and invalid bytes are spelled out (`\n`, `\x1b`, `\u202e`); all else is kept.
/// Applying it twice changes nothing more.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
size_t display_width(std::string_view text);
/// Printable text in at most `width` columns. If too long it loses its middle, mostly keeping the end.
std::string elide(std::string_view text, size_t width);
/// Printable text broken at spaces into lines of at most `width` columns. A longer word gets a line of its
/// own.
std::vector<std::string> wrap(std::string_view text, size_t width);

/// Three significant digits at most: `250 us`, `10 ms`, `1.53 s`; from two minutes on `2 min 5 s`, `1 h 3
/// min`.
std::string format_duration(Nanos duration);
/// `1,234,567`
std::string format_count(uint64_t count);
/// `1 sample`, `1,200 samples`
std::string format_count(uint64_t count, std::string_view noun);
/// `512 B`, `1.5 KiB`, `230 MiB`
std::string format_bytes(uint64_t bytes);
/// A share, where 1 is the whole: `12.3%`. Only none gives `0.0%` and only the whole `100.0%`.
std::string format_percent(double share);

}  // namespace vmscope::views
