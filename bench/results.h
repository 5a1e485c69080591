#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vmscope::bench {

/// A table whose cells are medians over rounds. Rows and columns appear in the order of first use.
class Results {
 public:
  explicit Results(std::string title) : title_(std::move(title)) {}

  void add(const std::string& row, const std::string& column, double value);
  /// Adds a row with the ratio of two others, in the columns where both have a value.
  void add_ratio(const std::string& row, const std::string& numerator, const std::string& denominator);

  /// Prints Markdown to stdout, unless there is no cell.
  void print() const;

 private:
  std::optional<double> median(const std::string& row, const std::string& column) const;

  std::string title_;
  std::vector<std::string> rows_;
  std::vector<std::string> columns_;
  std::map<std::pair<std::string, std::string>, std::vector<double>> cells_;
};

struct Contender {
  std::string name;
  std::function<void()> measure;
};

/// Has the contenders take turns, so that a drift in the machine's speed hits all alike. One that throws
/// Error is reported on stderr and drops out. Returns whether none did.
bool interleave(int rounds, std::vector<Contender> contenders);

/// Interleaves the contenders, which add to `results`, and prints those with the ratio of the first to
/// `peer`.
bool compare(int rounds, const std::vector<Contender>& contenders, Results& results,
             const std::string& peer = {});

}  // namespace vmscope::bench
