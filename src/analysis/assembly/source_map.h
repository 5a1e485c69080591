#pragma once

#include "analysis/assembly/listing.h"
#include "analysis/inline_tree.h"

namespace vmscope::analysis {

/// A listing as seen from its source. Costs are those that instructions have `spent`, as in its summary.
struct SourceMap {
  struct Line {
    Listing::Frame frame;
    Cost self;
    Cost total;  ///< With the calls that are inlined there. A line that is inlined into itself counts once.
    bool is_exact = true;  ///< Otherwise some of the instructions are there by a guess.
  };

  struct Origin {
    uint32_t node = 0;            ///< Of the inline tree.
    std::vector<uint32_t> lines;  ///< For each of its frames, an index into SourceMap::lines.
  };

  /// Those that have instructions, in order within each method. The compiled method is first, then the one
  /// with the most time.
  std::vector<Line> lines;
  std::vector<Origin> origins;  ///< For each of the listing's. One that no instruction has is left empty.
};

SourceMap map_source(const Listing& listing, const std::vector<InlineNode>& tree);

}  // namespace vmscope::analysis
