#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "hotspot/discovery.h"

namespace vmscope::hotspot {

/// Gives the value of a boolean -XX flag, or nothing if the JVM's memory cannot be read.
using FlagReader = std::function<std::optional<bool>(std::string_view name)>;

/// Has the JVM load a native agent, through HotSpot's attach mechanism, and returns what Agent_OnAttach
/// returned. `library` is a path as the JVM sees it. Within 2.5 s it returns or throws Error with cause and
/// remedy; either way the JVM is unharmed and has printed no thread dump.
int load_agent(const Jvm& jvm, const FlagReader& flag, const std::string& library,
               const std::string& options);

struct ReplyLimits {
  size_t size = 8192;
  Nanos patience = std::chrono::milliseconds(2400);
};

/// Runs a command as jcmd does, and returns the start of what it printed, which it reads at once. Many
/// commands tell of a failure only there.
std::string run_diagnostic_command(const Jvm& jvm, const FlagReader& flag, const std::string& command,
                                   const ReplyLimits& limits = {});

}  // namespace vmscope::hotspot
