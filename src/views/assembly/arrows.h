#pragma once

#include <string>
#include <vector>

#include "analysis/assembly/listing.h"

namespace vmscope::views {

/// The margin in which the jumps within a region are drawn, in ASCII. Jumps for which there is no room are
/// left out, long ones first and those that close a loop last.
class Arrows {
 public:
  Arrows(const analysis::Listing& listing, const analysis::Listing::Region& region);

  /// Beside an instruction. All results have one width.
  const std::string& at(uint32_t instruction) const { return at_[instruction - begin_]; }
  /// For a row between that instruction and the one before.
  const std::string& above(uint32_t instruction) const { return above_[instruction - begin_]; }

 private:
  uint32_t begin_;
  std::vector<std::string> at_;
  std::vector<std::string> above_;
};

}  // namespace vmscope::views
