// A loop is what lies between an instruction and the jumps back to it from code that it dominates.
#include <algorithm>
#include <numeric>

#include "analysis/assembly/parts.h"

namespace vmscope::analysis::assembly {
namespace {

/// The last instruction that all passes have in common; kNone if `header` begins no loop.
Index end_of_pass(const machine::FlowGraph& graph, Index header) {
  Index end = kNone;
  for (const Index latch : graph.predecessors(header)) {
    if (!graph.dominates(header, latch)) continue;
    if (end == kNone) end = latch;
    while (!graph.dominates(end, latch)) end = graph.dominator(end);
  }
  return end;
}

/// An idiom may have a loop of its own, to clear an array or to search a table. That is not the program's.
bool begins_loop(const machine::FlowGraph& graph, const Listing& listing, Index header) {
  const Role::Kind role = listing.instructions[header].role.kind;
  const bool may_be_idiom = role != Role::Kind::kNone && role != Role::Kind::kVector;
  for (Index at = end_of_pass(graph, header); at != kNone; at = graph.dominator(at)) {
    if (!may_be_idiom || listing.instructions[at].role.kind != role) return true;
    if (at == header) break;
  }
  return false;
}

struct Nest {
  std::vector<Index> headers;
  std::vector<Index> around;  ///< For each instruction, the header of the nearest loop that it does not head.
};

Nest find_nest(const machine::FlowGraph& graph, const Listing& listing) {
  const size_t size = listing.instructions.size();
  Nest nest{.around = std::vector<Index>(size, kNone)};
  std::vector<Index> merged(size);  // Each finished loop stands for all that is in it.
  std::iota(merged.begin(), merged.end(), 0);
  const auto outermost = [&](Index at) {
    while (merged[at] != at) at = merged[at] = merged[merged[at]];
    return at;
  };
  std::vector<Index> pending;
  const auto order = graph.in_dominator_order();
  for (auto header = order.rbegin(); header != order.rend(); ++header) {
    if (!begins_loop(graph, listing, *header)) continue;
    const auto go_back_from = [&](Index at) {
      for (const Index before : graph.predecessors(at)) {
        if (graph.dominates(*header, before)) pending.push_back(before);
      }
    };
    go_back_from(*header);
    nest.headers.push_back(*header);
    while (!pending.empty()) {
      const Index at = outermost(pending.back());
      pending.pop_back();
      if (at == *header) continue;
      nest.around[at] = merged[at] = *header;
      go_back_from(at);
    }
  }
  return nest;
}

/// Each loop before those within it, and otherwise in address order.
std::vector<Index> in_reading_order(Nest nest) {
  std::ranges::sort(nest.headers, std::greater());
  boost::unordered_flat_map<Index, std::vector<Index>> within;
  for (const Index header : nest.headers) within[nest.around[header]].push_back(header);
  std::vector<Index> ordered;
  for (std::vector<Index> pending = within[kNone]; !pending.empty();) {
    ordered.push_back(pending.back());
    pending.pop_back();
    std::ranges::copy(within[ordered.back()], std::back_inserter(pending));
  }
  return ordered;
}

Index last_test(const DecodedCode& code, const Listing& listing, Index header) {
  Index at = end_of_pass(code.graph(), header);
  while (at != header &&
         (code[at].flow != machine::Operation::Flow::kBranch || listing.instructions[at].role))
    at = code.graph().dominator(at);
  return at;
}

}  // namespace

std::vector<Index> every_pass(const DecodedCode& code, const Listing::Loop& loop) {
  std::vector<Index> pass = {end_of_pass(code.graph(), loop.header)};
  while (pass.back() != loop.header) pass.push_back(code.graph().dominator(pass.back()));
  std::ranges::reverse(pass);
  return pass;
}

void add_loops(const DecodedCode& code, Listing& listing) {
  const Nest nest = find_nest(code.graph(), listing);
  auto& instructions = listing.instructions;
  const auto loop_around = [&](Index at) {
    return nest.around[at] == kNone ? std::nullopt : instructions[nest.around[at]].loop;
  };
  for (const Index header : in_reading_order(nest)) {
    const std::optional<uint32_t> parent = loop_around(header);
    instructions[header].loop = static_cast<uint32_t>(listing.loops.size());
    listing.loops.push_back({.header = header,
                             .test = last_test(code, listing, header),
                             .parent = parent,
                             .depth = parent ? listing.loops[*parent].depth + 1 : 1});
  }
  for (Index at = 0; at < code.size(); ++at) {
    if (!instructions[at].loop) instructions[at].loop = loop_around(at);
    if (!instructions[at].loop) continue;
    Listing::Loop& loop = listing.loops[*instructions[at].loop];
    ++loop.size;
    loop.cost += instructions[at].cost;
  }
  for (auto loop = listing.loops.rbegin(); loop != listing.loops.rend(); ++loop) {
    if (!loop->parent) continue;
    listing.loops[*loop->parent].size += loop->size;
    listing.loops[*loop->parent].cost += loop->cost;
  }
}

}  // namespace vmscope::analysis::assembly
