#include "cli/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace vmscope::cli {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view suffix;
  Nanos length;
};
constexpr std::array<Unit, 6> kUnits{{{"us", 1us}, {"ms", 1ms}, {"s", 1s}, {"", 1s}, {"m", 1min}, {"h", 1h}}};

/// Far from overflow when added to any clock.
constexpr std::chrono::years kLongest{10};

Nanos parse_duration(const std::string& option, const std::string& text) {
  const auto wrong = [&](std::string_view problem) {
    return CLI::ValidationError(option, fmt::format("'{}' {}", text, problem));
  };
  double number = 0;
  const auto [suffix, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error == std::errc() && *suffix == ',') throw wrong("has a comma; write a decimal point, as in 1.5s");
  const auto* unit = std::ranges::find(kUnits, std::string_view(suffix), &Unit::suffix);
  if (error != std::errc() || !std::isfinite(number) || unit == kUnits.end()) {
    throw wrong("is not a duration such as 500us, 10ms, 1.5s, 2m or 1h");
  }
  const auto duration = number * unit->length;
  if (duration < 1ns) throw wrong("must be longer than zero");
  if (duration > kLongest) throw wrong(fmt::format("is longer than {} years", kLongest.count()));
  return std::chrono::round<Nanos>(duration);
}

}  // namespace

CLI::Option* add_duration(CLI::App& app, const std::string& names, std::optional<Nanos>& value,
                          const std::string& help) {
  const std::string last_name = names.substr(names.rfind(',') + 1);
  const auto store = [&value, last_name](const std::string& text) {
    value = parse_duration(last_name, text);
  };
  return app.add_option_function<std::string>(names, store, help)->type_name("DURATION");
}

}  // namespace vmscope::cli
