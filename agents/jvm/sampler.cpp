#include "sampler.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "clock.h"
#include "gate.h"
#include "thread_stack.h"
#include "timer_table.h"

namespace vmscope::agent::sampler {
namespace {

/// SIGURG comes first because it is ignored by default, so that a stray one cannot kill the process, and
/// because it leaves SIGPROF to other profilers.
constexpr int kSignals[] = {SIGURG, SIGSTKFLT, SIGPWR, SIGVTALRM, SIGPROF};

/// What the handler reads, in one cache line: it mostly runs with cold caches.
struct alignas(64) {
  Gate gate;  // Shut while stopped.
  uint64_t interval_ns = 0;
  uint64_t tick_ns = 0;
} shared;

int signal_number = 0;
TimerTable timers;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/// Holds the mutex if the sampler is running. It looks first, because a fork may have copied it locked.
class LockIfRunning {
 public:
  LockIfRunning() : locked_(shared.gate.channel() != nullptr && pthread_mutex_lock(&mutex) == 0) {}
  LockIfRunning(const LockIfRunning&) = delete;
  ~LockIfRunning() {
    if (locked_) pthread_mutex_unlock(&mutex);
  }
  explicit operator bool() const { return locked_ && shared.gate.channel() != nullptr; }

 private:
  bool locked_;
};

pid_t current_tid() {
  return static_cast<pid_t>(syscall(SYS_gettid));
}

void set_timer(int timer, uint64_t first_ns, uint64_t interval_ns) {
  const itimerspec setting{.it_interval = to_timespec(interval_ns), .it_value = to_timespec(first_ns)};
  syscall(SYS_timer_settime, timer, 0, &setting, nullptr);
}

/// The CPU time that this expiry stands for.
///
/// A CPU timer can only fire at a kernel tick. A thread's timer first fires at the first tick that finds the
/// thread running, and that sample stands for one tick. It then goes on from a random phase, which makes
/// every later tick equally likely to be sampled. So a thread of any length gets its time on average.
uint64_t take_weight(TimerTable::Entry& entry, const siginfo_t& expiry, uint64_t now) {
  if (entry.fired) return shared.interval_ns * (1 + static_cast<uint64_t>(expiry.si_overrun));
  entry.fired = true;
  const uint64_t random = now * 0x9E37'79B9'7F4A'7C15 >> 16;
  set_timer(entry.timer, 1 + random % shared.interval_ns, shared.interval_ns);
  return shared.tick_ns;
}

void copy_sample(const Channel& channel, const siginfo_t& expiry, const mcontext_t& context) {
  const uint64_t now = clock_nanos(CLOCK_MONOTONIC);
  TimerTable::Entry& entry = timers[expiry.si_value.sival_int];
  if (entry.tid == 0 || entry.timer != expiry.si_timerid) return;
  const bool is_first = !entry.fired;
  const uint64_t weight = take_weight(entry, expiry, now);

  const auto sp = static_cast<uintptr_t>(context.gregs[REG_RSP]);
  const uintptr_t top = stack_top(sp);
  const size_t depth = top == 0 ? 0 : top - sp;
  const size_t copied = std::min(depth, channel.ring().max_payload());
  const auto fill = [&](std::byte* payload) {
    auto* sample = reinterpret_cast<wire::CpuSample*>(payload);
    sample->time_ns = now;
    sample->weight_ns = weight;
    sample->tid = entry.tid;
    sample->stack_is_cut = copied < depth ? 1 : 0;
    std::memcpy(sample->registers, context.gregs, sizeof sample->registers);
    std::memcpy(sample + 1, reinterpret_cast<const void*>(sp), copied);
    sample->handler_ns = static_cast<uint32_t>(clock_nanos(CLOCK_MONOTONIC) - now);
  };
  if (!channel.write(wire::RecordType::kCpuSample, sizeof(wire::CpuSample) + copied, fill)) {
    ++channel.ring().header().dropped;
  }
  if (is_first) ++channel.ring().header().threads_sampled;
}

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) return;
  const int saved_errno = errno;
  shared.gate.pass([&](const Channel& channel) {
    copy_sample(channel, *info, static_cast<ucontext_t*>(context)->uc_mcontext);
  });
  errno = saved_errno;
}

struct sigaction action_of(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action;
}

bool owns_signal() {
  return action_of(signal_number).sa_sigaction == on_signal;
}

bool take_free_signal() {
  const int* free_signal = std::find_if(std::begin(kSignals), std::end(kSignals),
                                        [](int signal) { return action_of(signal).sa_handler == SIG_DFL; });
  if (free_signal == std::end(kSignals)) return false;
  signal_number = *free_signal;
  // SA_ONSTACK for threads that run on small stacks of their own making, as Go's do. All signals are
  // blocked, so that no other handler can leave a record half written.
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  return sigaction(signal_number, &action, nullptr) == 0;
}

void count_thread_without_timer() {
  ++shared.gate.channel()->ring().header().threads_without_timer;
}

void create_timer(TimerTable::Entry& entry) {
  // The kernel's encoding of a thread's CPU clock; pthread_getcpuclockid would need its pthread_t.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(entry.tid) << 3 | 6);
  sigevent event{.sigev_value = {.sival_int = static_cast<int>(timers.index_of(entry))},
                 .sigev_signo = signal_number,
                 .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = entry.tid;
  if (syscall(SYS_timer_create, clock, &event, &entry.timer) == 0) {
    return entry.fired ? set_timer(entry.timer, shared.interval_ns, shared.interval_ns)
                       : set_timer(entry.timer, 1, 0);
  }
  entry.timer = -1;
  if (errno != EINVAL) count_thread_without_timer();  // EINVAL: the thread has ended.
}

void add_locked(pid_t tid) {
  if (TimerTable::Entry* known = timers.find(tid)) {
    known->seen = true;
  } else if (TimerTable::Entry* entry = timers.add(tid)) {
    create_timer(*entry);
  } else {
    count_thread_without_timer();
  }
}

/// The recorder hears of the end of each thread that it has samples of, since the id may be reused.
void post(wire::RecordType type, pid_t tid) {
  const Channel* channel = shared.gate.channel();
  if (channel == nullptr) return;
  wire::ThreadNotice notice{clock_nanos(CLOCK_MONOTONIC), static_cast<uint32_t>(tid)};
  if (type == wire::RecordType::kThreadEnd && tid == current_tid()) prctl(PR_GET_NAME, notice.name);
  channel->write(type, sizeof notice,
                 [&](std::byte* payload) { std::memcpy(payload, &notice, sizeof notice); });
}

void remove_locked(TimerTable::Entry& entry) {
  if (entry.timer >= 0) syscall(SYS_timer_delete, entry.timer);
  post(wire::RecordType::kThreadEnd, entry.tid);
  timers.remove(entry);
}

bool has_ended(pid_t tid) {
  return syscall(SYS_tgkill, getpid(), tid, 0) != 0;
}

}  // namespace

bool start(const Channel& channel, uint64_t interval_ns) {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  shared.tick_ns = to_nanos(tick);
  shared.interval_ns = std::max(interval_ns, shared.tick_ns);
  if (!take_free_signal()) return false;
  shared.gate.open(channel);
  return true;
}

bool stop() {
  if (const LockIfRunning lock; lock) {
    shared.gate.shut();
    timers.for_each(remove_locked);
    if (owns_signal()) {
      std::signal(signal_number, SIG_IGN);  // Discards those that are pending.
      std::signal(signal_number, SIG_DFL);
    }
  }
  return shared.gate.wait_until_empty();
}

bool keep_a_signal() {
  const LockIfRunning lock;
  if (!lock || owns_signal()) return true;
  if (!take_free_signal()) return false;
  timers.for_each([](TimerTable::Entry& entry) {
    if (entry.timer < 0) return;
    syscall(SYS_timer_delete, entry.timer);
    create_timer(entry);
  });
  return true;
}

void add_thread(pid_t tid) {
  if (const LockIfRunning lock; lock) add_locked(tid);
}

void add_current_thread() {
  const pid_t tid = current_tid();
  if (const LockIfRunning lock; lock) {
    if (TimerTable::Entry* earlier = timers.find(tid)) remove_locked(*earlier);  // It may be a dead thread's.
    post(wire::RecordType::kThreadStart, tid);
    add_locked(tid);
  }
}

void remove_current_thread() {
  const pid_t tid = current_tid();
  if (const LockIfRunning lock; lock) {
    if (TimerTable::Entry* entry = timers.find(tid)) remove_locked(*entry);
  }
}

void scan_threads(bool add_missing) {
  if (const LockIfRunning lock; lock) timers.for_each([](TimerTable::Entry& entry) { entry.seen = false; });
  if (DIR* threads = add_missing ? opendir("/proc/self/task") : nullptr) {
    const pid_t self = current_tid();
    while (const dirent* thread = readdir(threads)) {
      const auto tid = static_cast<pid_t>(std::strtol(thread->d_name, nullptr, 10));
      if (tid > 0 && tid != self) add_thread(tid);
    }
    closedir(threads);
  }
  // A listing can skip a live thread while others end, so ask about each one that it lacked.
  if (const LockIfRunning lock; lock) {
    timers.for_each([](TimerTable::Entry& entry) {
      if (!entry.seen && has_ended(entry.tid)) remove_locked(entry);
    });
  }
}

uint32_t thread_count() {
  const LockIfRunning lock;
  return lock ? timers.size() : 0;
}

void forget() {
  shared.gate.shut();
}

}  // namespace vmscope::agent::sampler
