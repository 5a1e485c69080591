#pragma once

#include "hotspot/methods.h"

namespace vmscope::hotspot {

/// Reads the counts of uncommon traps that the JVM keeps in each method's profile, by reason. They need no
/// log and no agent, and reach back to the JVM's start.
class TrapCounters {
 public:
  TrapCounters(const Vm& vm, Methods& methods, size_t reason_count);

  /// Appends the counts that have changed. Those of a method that is met for the first time may be of any
  /// age, so they get no time unless `all_are_recent`.
  void read(Nanos time, bool all_are_recent, std::vector<model::TrapCount>& rows);

 private:
  struct Known {
    model::JavaMethodId method{};
    std::string counts;  ///< A byte for each reason; empty while all are 0.
  };

  const Vm& vm_;
  Methods& methods_;
  size_t reason_count_;
  Field profile_, profiled_method_;
  uint64_t counts_;
  boost::unordered_flat_map<uint64_t, Known> known_;
};

}  // namespace vmscope::hotspot
