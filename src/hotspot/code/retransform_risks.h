#pragma once

#include "hotspot/methods.h"

// What retransforming a class could do to the program for good.
namespace vmscope::hotspot {

/// The address of the method's class.
uint64_t holder_of(const Vm& vm, const Method& method);

/// Older JVMs rebuild a class without its MethodParameters attributes (JDK-8240908).
bool would_lose_parameter_names(const Vm& vm, uint64_t klass);

/// Methods that were compiled while they were looping, have a good share of these samples, and have no other
/// loop inlined into them. The JVM never compiles a replaced method again, so such a loop would go on in the
/// interpreter.
std::vector<Method> tight_running_loops(const Vm& vm, Methods& methods,
                                        std::span<const uint64_t> sampled_pcs);

}  // namespace vmscope::hotspot
