#pragma once

#include <jni.h>

#include "wire/protocol.h"

namespace vmscope::agent {

/// Has the JVM parse every loaded class of this signature anew, unchanged. It then discards the code that it
/// has compiled from them. Only from Agent_OnAttach.
wire::RetransformResult retransform(JavaVM* vm, const char* signature);

}  // namespace vmscope::agent
