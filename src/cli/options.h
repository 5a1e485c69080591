#pragma once

#include <CLI/CLI.hpp>

#include <optional>
#include <string>

#include "os/clock.h"

namespace vmscope::cli {

/// Adds an option whose value is a positive time: `500us`, `10ms`, `1.5s`, `2m`, `1h`, or a bare number of
/// seconds. `value` is left alone if the option is not given, and must outlive the parsing.
CLI::Option* add_duration(CLI::App& app, const std::string& names, std::optional<Nanos>& value,
                          const std::string& help);

}  // namespace vmscope::cli
