#pragma once

#include <fmt/core.h>

#include "os/error.h"

namespace vmscope::cli {

inline Error missing_event(std::string_view event) {
  return Error(fmt::format("the source was recorded without the {} event", event),
               fmt::format("Record it with `vmscope record -e cpu,{} PID`, or without -e.", event));
}

}  // namespace vmscope::cli
