#pragma once

#include <sys/types.h>

#include <cstdint>

#include "channel.h"

/// Per-thread CPU timers, and the signal handler that copies a thread's stack to the ring.
/// Every function may be called from any thread, and does nothing while the sampler is stopped.
namespace vmscope::agent::sampler {

/// Takes a signal that nobody handles; false if there is none. No thread has a timer yet.
bool start(const Channel& channel, uint64_t interval_ns);

/// Deletes all timers and gives the signal back. False if a thread is still in the handler after a long
/// wait: the channel must then stay open.
bool stop();

/// If the application has installed its own handler over ours, moves all timers to another signal.
/// False if there is none.
bool keep_a_signal();

void add_thread(pid_t tid);
void add_current_thread();
/// Also tells the recorder the thread's name, which it could not find out later.
void remove_current_thread();

/// Deletes the timers of threads that have ended, and with `add_missing` gives one to every other thread
/// but the caller.
void scan_threads(bool add_missing);
uint32_t thread_count();

/// In the child of a fork, which has no timers and must not write to the ring.
void forget();

}  // namespace vmscope::agent::sampler
