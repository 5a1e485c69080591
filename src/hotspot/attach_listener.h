#pragma once

#include "hotspot/attach.h"

namespace vmscope::hotspot {

/// A non-blocking connection to the JVM's attach listener, which is started if need be and if that is safe.
/// Throws Error, with cause and remedy, if there is none by `deadline`.
os::Fd connect_to_listener(const Jvm& jvm, const FlagReader& flag, Nanos deadline);

}  // namespace vmscope::hotspot
