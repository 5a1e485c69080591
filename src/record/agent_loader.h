#pragma once

#include "hotspot/vm.h"
#include "record/agent_link.h"
#include "record/recorder.h"

namespace vmscope::record {

/// The `NAME=value` for a command's environment that has each JVM load the agent as it starts, and keeps the
/// user's own options. Throws Error if there is no such.
std::string agent_variable(const std::string& agent_options);

/// Loads the agent into a running JVM, or starts it again. `vm` is null if its memory is closed to us.
/// Throws Error if that cannot be done.
std::unique_ptr<AgentLink> attach_agent(const hotspot::Jvm& jvm, const hotspot::Vm* vm,
                                        const Settings& settings);

/// Has the agent retransform the classes with this name within the JVM. Throws Error if that is not done.
void retransform_class(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const std::string& internal_name);

}  // namespace vmscope::record
