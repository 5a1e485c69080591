#pragma once

#include <cstdint>
#include <ctime>

namespace vmscope::agent {

constexpr uint64_t kNanosPerSecond = 1'000'000'000;

inline uint64_t to_nanos(timespec time) {
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

inline timespec to_timespec(uint64_t nanos) {
  return {static_cast<time_t>(nanos / kNanosPerSecond), static_cast<long>(nanos % kNanosPerSecond)};
}

/// Safe in a signal handler.
inline uint64_t clock_nanos(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return to_nanos(time);
}

}  // namespace vmscope::agent
