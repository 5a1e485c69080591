#pragma once

#include "hotspot/vm.h"

namespace vmscope::hotspot {

/// Finds where an object is now. ZGC and Shenandoah move objects while the program runs, and mend each
/// reference only when it is next used; for an idle thread that may be a whole cycle later.
class Forwarding {
 public:
  explicit Forwarding(const Vm& vm);

  bool is_understood() const {
    return scheme_ != Scheme::kUnknown && (scheme_ != Scheme::kGenerational || tables_[1] != 0);
  }

  bool is_concurrent() const { return scheme_ != Scheme::kNone; }

  /// For a reference from the heap or from one of the VM's handles, widened if it was compressed.
  uint64_t of_stored_reference(uint64_t reference) const;
  /// For a reference to a locked object from the stack of the JavaThread at `thread`, or with 0 from code.
  uint64_t of_frame_reference(uint64_t reference, uint64_t thread) const;

 private:
  enum class Scheme { kNone, kInHeader, kColored, kGenerational, kUnknown };

  void find_single_table(const std::string& prefix);
  void find_generation_tables();
  void find_table_layout(const std::string& prefix);
  std::optional<uint64_t> look_up(uint64_t table, uint64_t address) const;

  const Vm& vm_;
  Scheme scheme_ = Scheme::kNone;
  uint64_t offset_mask_ = 0;
  uint64_t good_mask_ = 0;            // Its address.
  std::array<uint64_t, 2> tables_{};  // The young generation's, then the old one's.
  uint64_t forwarding_size_ = 0;
  Field page_start_, alignment_shift_, entry_count_;
};

}  // namespace vmscope::hotspot
