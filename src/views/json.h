#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "analysis/report.h"

namespace vmscope::views {

/// Indented ASCII with a final newline, so that no name can drive a terminal. Invalid UTF-8 becomes U+FFFD.
std::string json_text(const nlohmann::ordered_json& value);

/// The same on one line, with no newline.
std::string json_line(const nlohmann::ordered_json& value);

/// Any bytes as a JSON string, likewise.
std::string json_string(std::string_view text);

/// Values as text, for output that is too large to build as a tree. Empty text is null.
std::string string_or_null(std::string_view text);
std::string number_or_null(std::optional<int64_t> number);
std::string seconds_or_null(std::optional<Nanos> time);

inline double seconds(Nanos time) {
  return std::chrono::duration<double>(time).count();
}

/// The keys are listed in docs/reports.md. They are a contract: add to them, but do not rename them.
std::string json_report(const analysis::Report& report);

}  // namespace vmscope::views
