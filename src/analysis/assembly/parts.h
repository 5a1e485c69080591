#pragma once

#include "analysis/assembly/listing.h"
#include "hotspot/idioms/roles.h"

// The steps of `annotate`, in its order. Each needs `listing.instructions`, with their roles and costs.
namespace vmscope::analysis::assembly {

using hotspot::DecodedCode;
using Index = DecodedCode::Index;
constexpr Index kNone = DecodedCode::kNone;

/// Fills `origins` and `guessed`, and each instruction's `origin` and `is_exact`.
void add_origins(const model::CodeMap& map, const DecodedCode& code, const std::vector<Index>& failure,
                 Listing& listing);

/// Fills `data`, and notes the value of a constant at each instruction that reads one.
void add_data(const DecodedCode& code, Listing& listing);

/// Fills `loops`, but for how they were optimised, and each instruction's `loop`.
void add_loops(const DecodedCode& code, Listing& listing);

/// The instructions that run in every pass of `loop`, in their order.
std::vector<Index> every_pass(const DecodedCode& code, const Listing::Loop& loop);

/// Finds which innermost loops are vectorised or unrolled.
void add_loop_shapes(const DecodedCode& code, Listing& listing);

void add_hot_regions(Listing& listing);

}  // namespace vmscope::analysis::assembly
