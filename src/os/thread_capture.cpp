#include "os/thread_capture.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <bit>
#include <cinttypes>
#include <thread>

#include "os/perf_sampler.h"

namespace vmscope::os {
namespace {

using namespace std::chrono_literals;

std::optional<PerfRing> ask_for_sample(pid_t tid, uint64_t register_mask) {
  constexpr size_t kRingSize = 128 << 10;
  perf_event_attr settings{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof(perf_event_attr), .config = PERF_COUNT_SW_CPU_CLOCK};
  settings.sample_period = Nanos(20us).count();
  settings.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  settings.sample_regs_user = register_mask;
  settings.sample_stack_user = PerfSampler::kStackLimit;
  settings.disabled = 1;
  settings.exclude_kernel = 1;
  settings.wakeup_events = 1;
  Fd event = perf_event_open(settings, tid, -1);
  SharedMemory memory(event, getpagesize() + kRingSize);
  // The event switches itself off after one sample.
  if (!memory || ioctl(event.get(), PERF_EVENT_IOC_REFRESH, 1) != 0) return std::nullopt;
  return PerfRing(std::move(event), std::move(memory), -1);
}

/// The body is the registers' ABI, the registers, the room for the stack, the stack, and how much of it is
/// there.
std::optional<ThreadCapture> parse_sample(std::span<const std::byte> body, uint64_t register_mask) {
  const CopiedBytes sample{0, body};
  const size_t stack = sizeof(uint64_t) * (2 + std::popcount(register_mask));
  const uint64_t room = sample.read(stack - sizeof(uint64_t)).value_or(0);
  const auto used = sample.read(stack + room);
  if (sample.read(0) != PERF_SAMPLE_REGS_ABI_64 || !used || *used > room) return std::nullopt;
  const auto part = [&](size_t begin, size_t size) { return std::vector(&body[begin], &body[begin] + size); };
  return ThreadCapture{part(sizeof(uint64_t), stack - 2 * sizeof(uint64_t)), part(stack, *used)};
}

}  // namespace

std::vector<std::optional<ThreadCapture>> sample_threads(std::span<const pid_t> tids, uint64_t register_mask,
                                                         Nanos patience) {
  std::vector<std::optional<PerfRing>> rings;
  for (const pid_t tid : tids) rings.push_back(ask_for_sample(tid, register_mask));
  std::vector<std::optional<ThreadCapture>> captures(tids.size());
  const Nanos deadline = now() + patience;
  for (size_t i = 0; i < rings.size(); ++i) {
    std::optional<PerfRing>& ring = rings[i];
    if (!ring) continue;
    pollfd ready{.fd = ring->fd().get(), .events = POLLIN};
    poll(&ready, 1,
         static_cast<int>(
             std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline - now(), 0ns)).count()));
    ring->read([&](uint32_t type, std::span<const std::byte> body) {
      if (type == PERF_RECORD_SAMPLE && !captures[i]) captures[i] = parse_sample(body, register_mask);
    });
  }
  return captures;
}

std::optional<ThreadCapture> hold_and_copy(pid_t tid, const RemoteMemory& memory, uint64_t stack_begin,
                                           uint64_t stack_end) {
  std::optional<ThreadCapture> capture;
  // The kernel lets go of a thread when its tracer ends, even of one that has not stopped in time.
  std::thread([&] {
    if (ptrace(PTRACE_SEIZE, tid, 0, 0) != 0 || ptrace(PTRACE_INTERRUPT, tid, 0, 0) != 0) return;
    int status = 0;
    for (const Nanos deadline = now() + 200ms;
         waitpid(tid, &status, __WALL | WNOHANG) == 0 && now() < deadline;)
      std::this_thread::sleep_for(20us);
    if (!WIFSTOPPED(status)) return;
    user_regs_struct registers{};
    if (ptrace(PTRACE_GETREGS, tid, 0, &registers) == 0 && registers.rsp >= stack_begin &&
        registers.rsp < stack_end) {
      const auto bytes = std::as_bytes(std::span(&registers, 1));
      capture = {{bytes.begin(), bytes.end()}, std::vector<std::byte>(stack_end - registers.rsp)};
      capture->stack.resize(memory.read_some(registers.rsp, capture->stack));
    }
    // It may have stopped for a signal of its own, which it must still get.
    const bool has_signal = status >> 16 == 0;
    ptrace(PTRACE_DETACH, tid, 0, has_signal ? WSTOPSIG(status) : 0);
  }).join();
  return capture;
}

std::optional<BlockedAt> blocked_at(const Process& process, pid_t tid) {
  // `running`, or numbers that end with these two.
  const std::string text = read_file(process.proc_path(fmt::format("task/{}/syscall", tid))).value_or("");
  const size_t last = text.rfind(' ');
  BlockedAt place;
  if (last == std::string::npos || last == 0 ||
      std::sscanf(text.c_str() + text.rfind(' ', last - 1) + 1, "%" SCNx64 " %" SCNx64, &place.sp,
                  &place.pc) != 2) {  // NOLINT(cert-err34-c)
    return std::nullopt;
  }
  return place;
}

Schedules::Schedules(const Process& process)
    : tasks_(open(process.proc_path("task").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

std::optional<Schedules::Counts> Schedules::of(pid_t tid) const {
  const Fd file(openat(tasks_.get(), fmt::format("{}/schedstat", tid).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 80> text{};
  if (!file || read(file.get(), text.data(), text.size() - 1) <= 0) return std::nullopt;
  char* rest = text.data();
  const uint64_t cpu = std::strtoull(rest, &rest, 10);
  std::strtoull(rest, &rest, 10);  // The time spent waiting for a CPU.
  const uint64_t turns = std::strtoull(rest, &rest, 10);
  // A kernel that keeps no such counts gives zeros.
  return turns != 0 ? std::optional(Counts{Nanos(cpu), turns}) : std::nullopt;
}

}  // namespace vmscope::os
