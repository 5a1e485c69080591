#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/profile.h"

namespace vmscope::formats {

/// The code map in the format of Linux perf's `/tmp/perf-PID.map`: `START SIZE NAME` lines in order of
/// address.
///
/// The format has no times, so no two lines overlap. Each address goes to its latest occupant, even if that
/// was freed, except that a stub leaves the smaller stubs in it their names. `printable` turns a name into
/// text without control characters. Throws Error if the profile lacks the `jit` event.
std::string perf_map(const model::Profile& profile,
                     const std::function<std::string(std::string_view)>& printable);

}  // namespace vmscope::formats
