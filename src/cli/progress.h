#pragma once

#include "record/recorder.h"

namespace vmscope::cli {

/// Tells on stderr how a recording goes: on a terminal, with a line that is kept up to date.
record::Observer attach_observer(std::optional<Nanos> duration);

/// The same with nothing between the start and the end, since the command has the terminal.
record::Observer launch_observer();

}  // namespace vmscope::cli
