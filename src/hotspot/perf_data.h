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
  /// Copies the file that the process has mapped, so never one that an earlier JVM with its pid left behind.
  /// There are no counters if there is none (-XX:-UsePerfData, -XX:+PerfDisableSharedMem) or it is out of
  /// reach.
  static PerfData read(const os::Process& process, const std::vector<os::Mapping>& mappings);

  /// Takes the counters up to the first that is malformed.
  explicit PerfData(std::string_view file);

  std::optional<int64_t> number(std::string_view name) const { return find<int64_t>(name); }
  std::optional<std::string> text(std::string_view name) const { return find<std::string>(name); }

 private:
  template <typename Value>
  std::optional<Value> find(std::string_view name) const {
    const auto counter = counters_.find(name);
    if (counter == counters_.end() || !std::holds_alternative<Value>(counter->second)) return std::nullopt;
    return std::get<Value>(counter->second);
  }

  std::map<std::string, std::variant<int64_t, std::string>, std::less<>> counters_;
};

}  // namespace vmscope::hotspot
