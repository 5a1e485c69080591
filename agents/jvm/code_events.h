#pragma once

#include <jni.h>

#include "channel.h"

/// Tells the recorder when the JVM has generated or freed code. It reads the code itself.
/// While these events are on, the JIT also keeps debug information for every instruction.
namespace vmscope::agent::code_events {

/// From an entry point of the agent. False if this JVM cannot post the events, or not safely.
bool start(JavaVM* vm, const Channel& channel);

/// From any thread. False if a thread is still writing after a long wait: the channel must then stay open.
bool stop();

/// In the child of a fork.
void forget();

}  // namespace vmscope::agent::code_events
