#pragma once

#include <linux/perf_event.h>

#include <functional>
#include <vector>

#include "os/remote_memory.h"
#include "os/shared_memory.h"

namespace vmscope::os {

/// Empty, with errno set, if the kernel refuses.
Fd perf_event_open(perf_event_attr& settings, pid_t tid, int cpu);

/// The buffer into which the kernel writes the perf records of one CPU.
class PerfRing {
 public:
  /// `memory` is a mapping of `owner`: one page, then a power of two of pages.
  PerfRing(Fd owner, SharedMemory memory, int cpu)
      : owner_(std::move(owner)), memory_(std::move(memory)), cpu_(cpu) {}

  const Fd& fd() const { return owner_; }
  int cpu() const { return cpu_; }

  /// Visits each new record, whose body stays valid until `release`.
  void read(const std::function<void(uint32_t type, std::span<const std::byte> body)>& visit);
  void release();

 private:
  perf_event_mmap_page& control() const { return *reinterpret_cast<perf_event_mmap_page*>(memory_.data()); }

  Fd owner_;
  SharedMemory memory_;
  int cpu_;
  uint64_t position_ = 0;
  std::vector<std::byte> wrapped_;  // At most one record wraps between releases.
};

}  // namespace vmscope::os
