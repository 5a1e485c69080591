#pragma once

#include <cstdint>

namespace vmscope::model {

/// What a thread is doing. The numbers are stored in recordings.
enum class ThreadState : uint8_t {
  kUnknown = 0,   ///< The source does not say, or the thread is the VM's own.
  kRunning = 1,   ///< RUNNABLE, in Java code or in the VM.
  kNative = 2,    ///< RUNNABLE, in a native method: mostly waiting for input or output.
  kBlocked = 3,   ///< For a monitor, also on the way back from `Object.wait`.
  kWaiting = 4,   ///< In `Object.wait`.
  kParked = 5,    ///< In `LockSupport.park`.
  kSleeping = 6,  ///< In `Thread.sleep`.
};
constexpr ThreadState kLastThreadState = ThreadState::kSleeping;

}  // namespace vmscope::model
