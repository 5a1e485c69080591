#pragma once

#include <string_view>

/// A log that the recorder has had the JVM write would outlive a recorder that is killed, so the agent ends
/// it. Only for the agent's own thread.
namespace vmscope::agent::vm_log {

/// `path` is the log's file. Only one that vmscope could have named is taken.
void end_with_recording(std::string_view path);

/// Switches the log off, unless the JVM is ending anyway, and removes its files.
void end(bool jvm_is_exiting);

}  // namespace vmscope::agent::vm_log
