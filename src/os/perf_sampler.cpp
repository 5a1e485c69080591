#include "os/perf_sampler.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "os/error.h"

namespace vmscope::os {
namespace {

using namespace std::chrono_literals;

constexpr size_t kRecordSize = 64 << 10;  // Reserved for every sample, however short its stack.
constexpr size_t kSmallestRing = 256 << 10;
constexpr size_t kLargestRing = 32 << 20;
constexpr size_t kAllRings = 256 << 20;

Error refusal(int code) {
  const std::string cause = "the kernel refuses perf events: " + errno_text(code);
  if (code == EMFILE)
    return Error(cause, "They take a descriptor for each thread and CPU: raise `ulimit -Hn`.");
  return Error(cause,
               "Run as root, or as the target's user with `sysctl kernel.perf_event_paranoid=1`. "
               "A container also needs CAP_PERFMON.");
}

perf_event_attr software_event(uint64_t kind) {
  perf_event_attr settings{.type = PERF_TYPE_SOFTWARE, .size = sizeof(perf_event_attr), .config = kind};
  settings.use_clockid = 1;
  settings.clockid = CLOCK_MONOTONIC;
  return settings;
}

}  // namespace

PerfSampler::PerfSampler(const Process& process, Nanos period, uint64_t register_mask)
    : process_(process), settings_(software_event(PERF_COUNT_SW_CPU_CLOCK)) {
  settings_.sample_period = period.count();
  settings_.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD |
                          PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  settings_.sample_regs_user = register_mask;
  settings_.sample_stack_user = kStackLimit;
  settings_.read_format = PERF_FORMAT_LOST;
  settings_.inherit = 1;
  settings_.inherit_thread = 1;
  settings_.comm = 1;
  settings_.task = 1;

  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  open_rings(period);
  follow_all_threads();
}

void PerfSampler::follow_all_threads() {
  // A thread that is started by one that we do not follow yet inherits nothing, so look again.
  constexpr int kMostPasses = 5;
  std::vector<Fd> events;
  std::set<pid_t> followed;
  bool has_latecomers = false;
  for (int pass = 0, added = 1; added > 0 && pass < kMostPasses; ++pass) {
    added = 0;
    for (const pid_t tid : process_.threads()) {
      if (!followed.insert(tid).second || !follow(tid, events)) continue;
      ++added;
      has_latecomers = pass > 0;
    }
  }
  since_ = now();
  lost_by_closed_events_ += lost_by_open_events();
  events_ = std::move(events);
  counted_event_.clear();
  has_latecomers_ = has_latecomers;
}

/// A ring belongs to a dummy event on ourselves, so that it outlives any of the target's threads.
void PerfSampler::open_rings(Nanos period) {
  const auto cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF));
  const size_t wanted = std::bit_ceil(kRecordSize * std::max<size_t>(64, 100ms / period));
  // Unprivileged users may lock little memory, and all CPUs should get the same share of it.
  for (size_t size = std::min({wanted, kLargestRing, std::bit_floor(kAllRings / cpus)});
       size >= kSmallestRing; size /= 2) {
    rings_.clear();
    bool mapped = true;
    for (int cpu = 0; cpu < cpus && mapped; ++cpu) {
      perf_event_attr settings = software_event(PERF_COUNT_SW_DUMMY);
      settings.exclude_kernel = 1;
      settings.watermark = 1;
      settings.wakeup_watermark = size / 2;
      Fd owner = perf_event_open(settings, 0, cpu);
      if (!owner && errno == ENODEV) continue;  // Offline.
      if (!owner) throw refusal(errno);
      SharedMemory memory(owner, getpagesize() + size);
      mapped = static_cast<bool>(memory);
      rings_.emplace_back(std::move(owner), std::move(memory), cpu);
    }
    if (mapped) return;
  }
  throw Error("cannot lock enough memory for perf events",
              "Raise `ulimit -l` or `sysctl kernel.perf_event_mlock_kb`.");
}

/// False if the thread has ended.
bool PerfSampler::follow(pid_t tid, std::vector<Fd>& events) {
  for (const PerfRing& ring : rings_) {
    Fd event = open_event(tid, ring.cpu());
    if (!event && errno == ESRCH) return false;
    if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.fd().get()) != 0) throw refusal(errno);
    events.push_back(std::move(event));
  }
  return true;
}

Fd PerfSampler::open_event(pid_t tid, int cpu) {
  for (;;) {
    Fd event = perf_event_open(settings_, tid, cpu);
    if (event) return event;
    if (errno == EINVAL && settings_.read_format != 0) {
      settings_.read_format = 0;  // Before Linux 6.0.
    } else if (errno == EINVAL && settings_.inherit_thread != 0) {
      settings_.inherit_thread = 0;  // Before Linux 5.13, child processes inherit too, and `read` skips them.
    } else if (errno == EACCES && settings_.exclude_kernel == 0) {
      settings_.exclude_kernel = 1;
    } else {
      return event;
    }
  }
}

std::vector<int> PerfSampler::wake_fds() const {
  std::vector<int> fds(rings_.size());
  std::transform(rings_.begin(), rings_.end(), fds.begin(),
                 [](const PerfRing& ring) { return ring.fd().get(); });
  return fds;
}

void PerfSampler::read(const Visitor& visitor) {
  for (PerfRing& ring : rings_) {
    ring.read([&](uint32_t type, std::span<const std::byte> body) {
      const CopiedBytes fields{0, body};
      if (type == PERF_RECORD_LOST) lost_ += fields.read(8).value_or(0);
      if (fields.read<pid_t>(0) != process_.pid()) return;
      if (type == PERF_RECORD_SAMPLE) read_sample(body, ring.cpu(), visitor);
      if (type == PERF_RECORD_COMM) {
        visitor.thread_renamed(*fields.read<pid_t>(4), reinterpret_cast<const char*>(body.data() + 8));
      }
      if (type == PERF_RECORD_FORK) visitor.thread_started(*fields.read<pid_t>(8), Nanos(*fields.read(16)));
      if (type == PERF_RECORD_EXIT) {
        const pid_t tid = *fields.read<pid_t>(8);
        for (const PerfRing& other : rings_) counted_event_.erase({tid, other.cpu()});
        visitor.thread_ended(tid, Nanos(*fields.read(16)));
      }
    });
  }
}

void PerfSampler::read_sample(std::span<const std::byte> body, int cpu, const Visitor& visitor) {
  struct {
    pid_t pid, tid;
    uint64_t time, event, period, register_abi;
  } head{};
  std::memcpy(&head, body.data(), sizeof head);
  if (head.register_abi != PERF_SAMPLE_REGS_ABI_64) return;  // An ending thread has no user state.
  const auto registers =
      body.subspan(sizeof head, std::popcount(settings_.sample_regs_user) * sizeof(uint64_t));
  const CopiedBytes dump{0, body.subspan(sizeof head + registers.size())};
  const uint64_t reserved = dump.read(0).value_or(0);
  const uint64_t copied = dump.read(sizeof(uint64_t) + reserved).value_or(0);

  // Old and new events overlap during a change, and the first are opened one by one.
  const bool is_current = head.period == settings_.sample_period && reserved == settings_.sample_stack_user;
  if (is_current != (Nanos(head.time) >= since_)) return;
  if (is_current && has_latecomers_ &&
      counted_event_.try_emplace({head.tid, cpu}, head.event).first->second != head.event)
    return;

  visitor.sample({head.tid, Nanos(head.time), Nanos(head.period), registers,
                  dump.bytes.subspan(sizeof(uint64_t), std::min(copied, reserved))});
}

void PerfSampler::release() {
  for (PerfRing& ring : rings_) ring.release();
}

/// The events are replaced. PERF_EVENT_IOC_PERIOD would miss inherited ones, and leave the old period in
/// samples.
bool PerfSampler::change(Nanos period, size_t stack_size) {
  const perf_event_attr before = settings_;
  settings_.sample_period = period.count();
  settings_.sample_stack_user = stack_size;
  try {
    follow_all_threads();
    return true;
  } catch (const Error&) {
    settings_ = before;
    return false;
  }
}

uint64_t PerfSampler::lost_by_open_events() const {
  uint64_t sum = 0;
  for (const Fd& event : events_) {
    struct {
      uint64_t count, lost;
    } values{};
    if (::read(event.get(), &values, sizeof values) == sizeof values) sum += values.lost;
  }
  return sum;
}

void PerfSampler::count_unreported_losses() {
  lost_ = std::max(lost_, lost_by_closed_events_ + lost_by_open_events());
}

}  // namespace vmscope::os
