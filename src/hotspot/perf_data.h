#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "os/process.h"

namespace vmscope::hotspot {

/// The counters that a JVM publishes in its hsperfdata file, at one moment.
class PerfData {
 public:
  /// The most bytes that -XX:PerfDataMemorySize allows.
  static constexpr size_t kLargest = 2 << 20;

  /// Copies the file that the process has mapped, so never one that an earlier JVM with its pid left behind.
  /// There are no counters if there is none (-XX:-UsePerfData, -XX:+PerfDisableSharedMem) or it is out of
  /// reach.
  static PerfData read(const os::Process& process, const std::vector<os::Mapping>& mappings);

  /// Takes the counters up to the first that is malformed.
  explicit PerfData(std::string_view file);

  std::optional<int64_t> number(std::string_view name) const { return find<int64_t>(name); }
  std::optional<std::string> text(std::string_view name) const { return find<std::string>(name); }

  /// Where a number is in the file, for reading it again.
  std::optional<size_t> offset_of(std::string_view name) const {
    const auto offset = offsets_.find(name);
    return offset == offsets_.end() ? std::nullopt : std::optional(offset->second);
  }

 private:
  template <typename Value>
  std::optional<Value> find(std::string_view name) const {
    const auto counter = counters_.find(name);
    if (counter == counters_.end() || !std::holds_alternative<Value>(counter->second)) return std::nullopt;
    return std::get<Value>(counter->second);
  }

  std::map<std::string, std::variant<int64_t, std::string>, std::less<>> counters_;
  std::map<std::string, size_t, std::less<>> offsets_;
};

}  // namespace vmscope::hotspot
