#pragma once

#include "hotspot/vm.h"
#include "record/agent_link.h"
#include "record/recorder.h"

namespace vmscope::record {

/// The agent's library, which is installed beside the program. Throws Error if it is missing.
std::string agent_library();

/// Loads the agent into a running JVM, or starts it again. `vm` is null if its memory is closed to us.
/// Throws Error if that cannot be done.
std::unique_ptr<AgentLink> attach_agent(const hotspot::Jvm& jvm, const hotspot::Vm* vm,
                                        const Settings& settings);

}  // namespace vmscope::record
