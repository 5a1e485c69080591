#pragma once

#include "views/page.h"

namespace vmscope::views {

/// The page's blocks on compiled code, which web/src/code/data.ts reads. Both are empty without the `jit`
/// event. Every string in them is printable.
struct CodeBlocks {
  /// A `CodeMap`, with every compilation of the methods that are in the flame graph.
  std::string compilations;
  /// A line from `page_listing` for each of the hottest of them.
  std::string listings;
};

CodeBlocks page_code(const analysis::Report& report, const PageOptions& options);

}  // namespace vmscope::views
