#pragma once

#include <string_view>

#include "model/profile.h"

namespace vmscope::formats {

/// Appends every thread dump in UTF-8 text to `profile.dumps`, and returns how many there were. The text is
/// from jstack, `Thread.print`, `kill -3`, JMX or `Thread.dump_to_file`, and may be a log that holds such
/// dumps. A note in the profile tells where a cut-off dump ends.
///
/// - Sets the origin's runtime and start if they are unset. Date lines are taken as local time.
/// - Lock lines are those that JDK 17 would print, whichever JVM wrote them.
/// - A `Native Method` frame has no file, and a frame of any other kind is kInterpreted.
/// - A mounted virtual thread is a thread of its own. jstack gives it no name, and on JDK 21 no stack.
size_t read_thread_dumps(std::string_view text, model::Profile& profile);

}  // namespace vmscope::formats
