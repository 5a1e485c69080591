#include "results.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "os/error.h"

namespace vmscope::bench {
namespace {

std::string format_value(double value) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3);
}

}  // namespace

void Results::add(const std::string& row, const std::string& column, double value) {
  if (std::ranges::count(rows_, row) == 0) rows_.push_back(row);
  if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
  cells_[{row, column}].push_back(value);
}

void Results::add_ratio(const std::string& row, const std::string& numerator,
                        const std::string& denominator) {
  for (const std::string& column : columns_) {
    const auto above = median(numerator, column);
    const auto below = median(denominator, column);
    if (above && below) add(row, column, *above / *below);
  }
}

std::optional<double> Results::median(const std::string& row, const std::string& column) const {
  const auto cell = cells_.find({row, column});
  if (cell == cells_.end()) return std::nullopt;
  std::vector<double> values = cell->second;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Results::print() const {
  if (rows_.empty()) return;
  const size_t label_width = std::ranges::max(rows_, {}, &std::string::size).size();
  const auto print_line = [&](const std::string& label, const auto& cell_text) {
    fmt::print("| {:<{}} |", label, label_width);
    for (const std::string& column : columns_) fmt::print(" {:>{}} |", cell_text(column), column.size());
    fmt::print("\n");
  };
  fmt::print("\n{}\n\n", title_);
  print_line("", [](const std::string& column) { return column; });
  print_line(std::string(label_width, '-'),
             [](const std::string& column) { return std::string(column.size() - 1, '-') + ":"; });
  for (const std::string& row : rows_) {
    print_line(row, [&](const std::string& column) {
      const auto value = median(row, column);
      return value ? format_value(*value) : "";
    });
  }
  std::fflush(stdout);
}

bool interleave(int rounds, std::vector<Contender> contenders) {
  const size_t starters = contenders.size();
  for (int round = 1; round <= rounds; ++round) {
    fmt::print(stderr, "Round {} of {}\n", round, rounds);
    std::erase_if(contenders, [](const Contender& contender) {
      try {
        contender.measure();
        return false;
      } catch (const Error& error) {
        fmt::print(stderr, "{} failed: {}\n", contender.name, error.what());
        return true;
      }
    });
  }
  return contenders.size() == starters;
}

bool compare(int rounds, const std::vector<Contender>& contenders, Results& results,
             const std::string& peer) {
  const bool worked = interleave(rounds, contenders);
  results.add_ratio("Ratio", contenders.front().name, peer);
  results.print();
  return worked;
}

}  // namespace vmscope::bench
