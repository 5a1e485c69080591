#pragma once

#include <vector>

#include "os/process.h"
#include "os/remote_memory.h"

// Looks at single threads of another process. Ids are those of our own pid namespace.
namespace vmscope::os {

struct ThreadCapture {
  std::vector<std::byte> registers;
  std::vector<std::byte> stack;  ///< From the stack pointer up.
};

/// One perf sample of each thread, which it does not notice. The registers are those of `register_mask`.
/// Nothing for a thread that does not run before `patience` has passed, or if the kernel refuses.
std::vector<std::optional<ThreadCapture>> sample_threads(std::span<const pid_t> tids, uint64_t register_mask,
                                                         Nanos patience);

/// Holds a thread with ptrace while its stack is copied up to `stack_end`. The registers are a
/// `user_regs_struct`. A system call such as `epoll_wait` that the thread is in fails with EINTR.
std::optional<ThreadCapture> hold_and_copy(pid_t tid, const RemoteMemory& memory, uint64_t stack_begin,
                                           uint64_t stack_end);

struct BlockedAt {
  uint64_t sp = 0;
  uint64_t pc = 0;
};

/// Where a thread that is asleep in the kernel will go on. It is not disturbed.
std::optional<BlockedAt> blocked_at(const Process& process, pid_t tid);

/// Reads the scheduler's counts for many threads.
class Schedules {
 public:
  struct Counts {
    Nanos cpu{};
    uint64_t turns = 0;  ///< On a CPU. If this is unchanged and the thread was asleep, it has not run.

    bool operator==(const Counts&) const = default;
  };

  explicit Schedules(const Process& process);
  std::optional<Counts> of(pid_t tid) const;

 private:
  Fd tasks_;
};

}  // namespace vmscope::os
