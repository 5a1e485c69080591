#pragma once

#include <string>

#include "analysis/assembly/listing.h"

// The cells of a listing's rows, in the terminal and in the page. All that is returned is printable.
// `start` is the compilation's.
namespace vmscope::views {

/// `01a0`, or `-0020` for a constant.
std::string offset_text(uint64_t start, uint64_t address);

/// A jump within the code names its target by offset.
std::string instruction_text(uint64_t start, const analysis::Listing& listing,
                             const analysis::Listing::Instruction& instruction);

/// Its role, and the name of what it refers to. May be empty.
std::string instruction_remark(const analysis::Listing& listing,
                               const analysis::Listing::Instruction& instruction);

/// `(jump table: 12 cases)`
std::string data_text(const analysis::Listing::Data& data);

/// `Loop 2, within loop 1, vectorised`
std::string loop_title(const analysis::Listing& listing, uint32_t number);

}  // namespace vmscope::views
