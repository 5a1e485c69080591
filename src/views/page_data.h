#pragma once

#include <string>

#include "analysis/report.h"

// What the page is given. web/src/data.ts reads both.
namespace vmscope::views {

/// JSON with the texts, the method names and the threads. Every string is printable.
std::string page_summary(const analysis::Report& report);

/// The call tree as LEB128 numbers. Like values are kept together, which is what makes it compress:
///
///     the number of nodes, the root included
///     for each node but the root, in pre-order: how many calls end between the previous node and this one
///     for each of them: its method * 16 + its frame kind
///     the number of leaves; a leaf is the self time of one thread in one node, and they are ordered by node
///     for each leaf: its node, less that of the previous leaf
///     for each leaf: its thread
///     for each leaf: its nanoseconds
std::string page_tree(const analysis::Report& report);

}  // namespace vmscope::views
