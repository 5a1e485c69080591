#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace vmscope::analysis {

/// Samples, and the CPU time that they stand for. Shares are taken of the time.
struct Cost {
  uint64_t samples = 0;
  Nanos time{};

  Cost& operator+=(const Cost& other) {
    samples += other.samples;
    time += other.time;
    return *this;
  }
  bool operator==(const Cost&) const = default;
};

/// A profile's code map, joined with its samples.
class CodeIndex {
 public:
  struct Entry {
    Cost self;  ///< Of the samples in its own instructions, which include the inlined methods'.
    boost::unordered_flat_map<uint32_t, Cost> by_offset;
    std::optional<Nanos> retired, freed;
    const model::MachineCode* machine_code = nullptr;

    /// Whether calls still entered it at the end of the recording.
    bool is_current() const { return !retired && !freed; }
  };

  /// The profile must outlive the index.
  explicit CodeIndex(const model::Profile& profile);
  explicit CodeIndex(model::Profile&&) = delete;

  const model::Profile& profile() const { return profile_; }
  const model::CodeMap& code() const { return profile_.code; }
  const Entry& operator[](model::CompilationId id) const { return entries_[id]; }
  /// Every compilation: the most time first, then those that are current, then the newest.
  const std::vector<model::CompilationId>& by_cost() const { return by_cost_; }
  /// Of all the profile's samples.
  Cost total() const { return total_; }

  /// `java.util.HashMap.get`
  const std::string& name(model::JavaMethodId id) const { return profile_.frames[code()[id].function].name; }
  const std::string& name(model::CompilationId id) const { return name(code()[id].method()); }
  /// `java.util.HashMap.put(Object, Object)`
  std::string signature(model::JavaMethodId id) const;

 private:
  const model::Profile& profile_;
  model::Table<model::CompilationId, Entry> entries_;
  std::vector<model::CompilationId> by_cost_;
  Cost total_;
};

}  // namespace vmscope::analysis
