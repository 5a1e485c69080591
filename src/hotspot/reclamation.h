#pragma once

#include "hotspot/vm.h"

namespace vmscope::hotspot {

/// Watches for the JVM freeing methods and compiled code, whose addresses others can then take.
class Reclamation {
 public:
  explicit Reclamation(const Vm& vm);

  struct News {
    /// Methods may have been freed and their addresses taken, so what is known of each must be checked again.
    bool check_methods = false;
    /// No class has been unloaded between this time and now.
    Nanos stable_since{};
  };
  /// What has happened since the last call.
  News look();

  /// False only if there has lately been no sign of any freeing. That costs a read or two.
  bool is_under_way();

 private:
  struct ClassCounts {
    uint64_t loaded = 0;
    uint64_t unloaded = 0;
  };

  void find_counters();
  std::optional<ClassCounts> count_classes();

  const Vm& vm_;
  Field heap_, collections_, can_redefine_;
  std::optional<uint64_t> code_cycles_;
  std::optional<std::array<uint64_t, 4>> class_counters_;
  int searches_left_ = 20;

  std::optional<ClassCounts> looked_counts_;
  uint64_t looked_collections_ = 0;
  Nanos looked_at_{}, stable_since_{};

  std::optional<uint64_t> last_unloaded_, last_cycle_;
  Nanos unloaded_at_{}, cycle_at_{};
};

}  // namespace vmscope::hotspot
