#pragma once

#include "hotspot/vm.h"
#include "os/fingerprint.h"

namespace vmscope::hotspot {

/// Reads the names in classes' constant pools.
class Symbols {
 public:
  explicit Symbols(const Vm& vm);

  /// The text, in modified UTF-8, of the Symbol at `address`; empty if there is none.
  /// With a fingerprint, adds to it what would tell a later Symbol at the same address from this one.
  std::string text(uint64_t address, os::Fingerprint* fingerprint = nullptr) const;
  std::string pool_entry(uint64_t pool, uint64_t index, os::Fingerprint* fingerprint = nullptr) const;

 private:
  const Vm& vm_;
  Field length_;
  uint64_t body_;
  uint64_t pool_header_size_;
};

}  // namespace vmscope::hotspot
