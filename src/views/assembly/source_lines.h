#pragma once

#include <functional>
#include <string>

#include "analysis/assembly/listing.h"

namespace vmscope::views {

/// The text of a frame's line of source, which may be any bytes. Empty if it is not to be had.
using SourceLines = std::function<std::string(const analysis::Listing::Frame&)>;

}  // namespace vmscope::views
