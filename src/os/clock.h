#pragma once

#include <chrono>
#include <ctime>
#include <optional>

namespace vmscope {

using Nanos = std::chrono::nanoseconds;

namespace os {

inline std::optional<Nanos> read_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

/// CLOCK_MONOTONIC, the clock of every sample.
inline Nanos now() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

inline Nanos thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID).value_or(Nanos());
}

/// The period of the kernel's tick, which is when CPU timers can fire.
inline Nanos kernel_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return Nanos(resolution.tv_nsec);
}

}  // namespace os
}  // namespace vmscope
