#pragma once

#include <string>

#include "analysis/report.h"

// What the page is given. web/src/data.ts reads it.
namespace vmscope::views {

struct PageData {
  /// JSON with the texts, the method names, the threads and the graphs. Every string is printable.
  std::string summary;

  /// Each graph's call tree as LEB128 numbers. Like values are kept together, which is what makes it
  /// compress:
  ///
  ///     the number of nodes, the root included
  ///     for each node but the root, in pre-order: how many calls end between the previous node and this one
  ///     for each of them: its method * 16 + its frame kind
  ///     the number of leaves, ordered by node; a leaf is one thread's self time in one node and category
  ///     for each leaf: its node, less that of the previous leaf
  ///     for each leaf: its thread, or the number of threads for an unknown one
  ///     for each leaf: its category
  ///     for each leaf: its nanoseconds
  std::string trees;
};

PageData page_data(const analysis::Report& report);

}  // namespace vmscope::views
