#pragma once

#include "hotspot/vm.h"

namespace vmscope::hotspot {

/// Watches for the JVM freeing methods and compiled code, whose addresses others can then take.
class Reclamation {
 public:
  explicit Reclamation(const Vm& vm);

  /// Call once before each batch of samples. True if what was learnt about methods must be checked again.
  bool methods_may_have_gone();

  /// False only if there has lately been no sign of any freeing. That costs a read or two.
  bool is_under_way();

 private:
  void find_counters();
  std::optional<uint64_t> unloaded_classes();

  const Vm& vm_;
  Field heap_, collections_, can_redefine_;
  std::optional<uint64_t> code_cycles_;
  std::optional<std::array<uint64_t, 2>> unload_counters_;
  int searches_left_ = 20;

  std::array<uint64_t, 2> earlier_counts_{};
  std::optional<uint64_t> last_unloaded_, last_cycle_;
  Nanos unloaded_at_{}, cycle_at_{};
};

}  // namespace vmscope::hotspot
