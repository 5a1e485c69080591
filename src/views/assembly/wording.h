#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/assembly/listing.h"

// The words for machine code that the terminal, the JSON and the page share. All that is returned is
// printable.
namespace vmscope::views {

/// `range check`, `vector instruction, 256 bits`, `uncommon trap: null_check`; empty for no role.
std::string role_name(const analysis::Role& role);

/// `constant`, `jump table`, `padding`
std::string_view data_name(analysis::Listing::Data::Kind kind);

/// What the code does and where its time goes, for a reader who knows no assembly. Each is a short paragraph.
std::vector<std::string> summary_sentences(const analysis::CodeIndex& index,
                                           const analysis::Listing& listing);

/// How far the lines and inline chains can be trusted, and the remedy. Empty if they are all exact.
std::string attribution_warning(const analysis::CodeIndex& index, const analysis::Listing& listing);

/// To be said once beside the samples of instructions.
constexpr std::string_view kSkidRemark =
    "A sample shows on the instruction that was to run next, so the cost of a slow one is on the line below "
    "it.";

}  // namespace vmscope::views
