#pragma once

#include <map>

#include "analysis/assembly/listing.h"

namespace vmscope::analysis {

/// What a listing shows, for a reader who will not read it. Costs are those that instructions have `spent`.
struct AssemblySummary {
  /// What a loop, or all the code, has in it.
  struct Contents {
    /// By role: the branches of a check, the calls, and for other roles all instructions.
    std::map<Role::Kind, uint32_t> counts;
    std::vector<uint32_t> calls;  ///< Instructions. Calls that are part of another idiom are left out.
    std::vector<uint32_t> range_checks;

    uint32_t operator[](Role::Kind kind) const { return counts.contains(kind) ? counts.at(kind) : 0; }
  };

  struct Loop {
    uint32_t loop = 0;  ///< An index into Listing::loops.
    Contents contents;
  };

  struct Line {
    Listing::Frame frame;
    Cost cost;
  };

  /// Those in whose own instructions much of the time goes, the hottest first. Without samples, the main one.
  std::vector<Loop> loops;
  Contents whole;
  /// The most time first, like `lines`. kNone stands for all that has no role.
  std::vector<std::pair<Role::Kind, Cost>> roles;
  std::vector<Line> lines;  ///< Of the innermost frames, whether exact or guessed.
};

AssemblySummary summarize(const Listing& listing);

}  // namespace vmscope::analysis
