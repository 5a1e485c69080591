#pragma once

#include <cstdint>

namespace vmscope::agent {

/// Learns where libc keeps a thread's stack bounds, by looking for those of the calling thread, which
/// pthread_create must have made. `entry_frame` is the frame address of its start routine.
void learn_stack_layout(uintptr_t entry_frame);

/// The end of the current thread's oldest frame, or 0 if `sp` is not on that thread's own stack.
/// Safe in a signal handler, on any thread, with nothing set up for that thread.
uintptr_t stack_top(uintptr_t sp);

}  // namespace vmscope::agent
