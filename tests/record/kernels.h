#pragma once

#include "harness.h"

namespace vmscope::test {

/// Kernels.java, with each kernel a compilation of its own.
inline Command kernels(const Jdk& jdk, const Words& flags, int millis) {
  return jdk.command(flags + Words{"-Xmx128m", "-Xbatch", "-XX:CompileCommand=quiet",
                                   "-XX:CompileCommand=dontinline,Kernels::*", "Kernels",
                                   std::to_string(millis)});
}

inline Words kernel_options() {
  return timer_options() + Words{"--code", "Kernels"};
}

}  // namespace vmscope::test
