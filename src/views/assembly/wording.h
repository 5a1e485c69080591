#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/assembly/listing.h"
#include "analysis/method_search.h"

// The words for machine code that the terminal, the JSON and the page share. All that is returned is
// printable.
namespace vmscope::views {

/// `range check`, `vector instruction, 256 bits`, `uncommon trap: null_check`; empty for no role.
std::string role_name(const analysis::Role& role);

/// `constant`, `jump table`, `padding`
std::string_view data_name(analysis::Listing::Data::Kind kind);

/// `HashMap.get:556`, without the package; without the line if that is unknown.
std::string frame_name(const analysis::CodeIndex& index, const analysis::Listing::Frame& frame);

/// Text in which each qualified name has lost its package: `getfield String.value`.
std::string without_packages(std::string_view text);

/// What the code does and where its time goes, for a reader who knows no assembly. Each is a short paragraph.
std::vector<std::string> summary_sentences(const analysis::CodeIndex& index,
                                           const analysis::Listing& listing);

/// How far the lines and inline chains can be trusted, and the remedy. Empty if they are all exact.
std::string attribution_warning(const analysis::CodeIndex& index, const analysis::Listing& listing);

/// For a compilation whose machine code is not in the recording: how to get it.
std::string why_not_kept(const analysis::CodeIndex& index, model::CompilationId id);

/// Where a method that has compilations also runs inlined, in code with samples. Empty if nowhere.
std::string also_inlined(const analysis::CodeIndex& index, const analysis::MethodSearch& search);

/// To be said once beside the samples of instructions.
constexpr std::string_view kSkidRemark =
    "A sample shows on the instruction that was to run next, so the cost of a slow one is mostly on the line "
    "below it.";

}  // namespace vmscope::views
