// The JVM agent's entry points, and the thread that runs one recording.

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "channel.h"
#include "clock.h"
#include "code_events.h"
#include "retransform.h"
#include "sampler.h"
#include "thread_hook.h"
#include "thread_stack.h"
#include "vm_log.h"

namespace vmscope::agent {
namespace {

using wire::StartResult;

constexpr int kCheckPeriodMs = 100;
constexpr uint64_t kLongestScanPeriodNs = 2 * kNanosPerSecond;
constexpr int kExitWaitMs = 1000;
constexpr int kHandOverWaitMs = 300;

struct Options {
  unsigned version = 0;
  uint64_t interval_ns = 0;
  uint64_t ring_capacity = 0;
  unsigned all_threads = 0;
  unsigned follow_code = 0;
};

std::atomic<bool> recording = false;
std::atomic<bool> exiting = false;
Options options;
Channel channel;
const void* address_in_libjvm = nullptr;

bool wait_until_idle(int limit_ms) {
  for (int waited = 0; recording && waited < limit_ms; ++waited) usleep(1000);
  return !recording;
}

/// Finds the threads that the hook does not see: those that were there first, and those of other libraries.
class ThreadScanner {
 public:
  void scan_if_due() {
    const uint64_t now = clock_nanos(CLOCK_MONOTONIC);
    if (now < earliest_ || (now < latest_ && !count_differs())) return;
    const uint64_t cpu_before = clock_nanos(CLOCK_THREAD_CPUTIME_ID);
    sampler::scan_threads(options.all_threads != 0);
    earliest_ = now + 500 * (clock_nanos(CLOCK_THREAD_CPUTIME_ID) - cpu_before);  // 0.2% of a core at most.
    latest_ = now + kLongestScanPeriodNs;
  }

 private:
  static bool count_differs() {
    struct stat threads {};
    constexpr nlink_t kDotsAndThisThread = 3;
    return options.all_threads != 0 && stat("/proc/self/task", &threads) == 0 &&
           threads.st_nlink != sampler::thread_count() + kDotsAndThisThread;
  }

  uint64_t earliest_ = 0;
  uint64_t latest_ = 0;
};

ThreadScanner scanner;

void sample_all_threads() {
  options.all_threads = 1;
  hook_new_threads(address_in_libjvm, sampler::add_current_thread, sampler::remove_current_thread);
  scanner = {};
}

/// Waits for the recorder's next message and acts on it. False once the recorder has gone.
bool serve_recorder() {
  pollfd socket{.fd = channel.socket(), .events = POLLIN};
  if (poll(&socket, 1, kCheckPeriodMs) <= 0) return true;
  struct {
    wire::Message message;
    char text[wire::kLongestMessageText];
  } packet{};
  const wire::Message& message = packet.message;
  const ssize_t size = recv(socket.fd, &packet, sizeof packet, 0);
  if (size > ssize_t{sizeof message} && message.type == wire::MessageType::kEndLog)
    vm_log::end_with_recording({packet.text, size - sizeof message});
  if (size == sizeof message && message.type == wire::MessageType::kArmTimer) {
    if (message.tid != 0) sampler::add_thread(static_cast<pid_t>(message.tid));
    if (message.tid == 0) sample_all_threads();
  }
  return size > 0 || (size < 0 && errno == EAGAIN);
}

void end_recording() {
  unhook_new_threads();
  const bool samples_have_ended = sampler::stop();
  const bool notices_have_ended = code_events::stop();
  vm_log::end(exiting);
  if (!samples_have_ended || !notices_have_ended) return;
  // The exiting thread may be about to use the socket.
  if (!exiting) channel.close();
  recording = false;
}

void* run_recording(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "vmscope agent");
  learn_stack_layout(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  scanner = {};
  if (options.all_threads != 0) sample_all_threads();
  do {
    if (!sampler::keep_a_signal()) {
      channel.ring().header().signal_lost = 1;
      break;
    }
    scanner.scan_if_due();
  } while (serve_recorder());
  end_recording();
  return nullptr;
}

bool start_thread() {
  // The thread inherits a full mask, so that it never takes a signal that is meant for the application.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, run_recording, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

/// The recorder names frames from this process's memory, so it gets a moment for the last samples.
void wait_for_last_drain() {
  exiting = true;
  if (recording && channel.send(wire::MessageType::kExiting)) wait_until_idle(kExitWaitMs);
}

void on_fork_in_child() {
  sampler::forget();
  code_events::forget();
  recording = false;
}

StartResult start_recording(JavaVM* vm, const char* text, uint32_t main_thread) {
  Options wanted;
  if (text == nullptr || std::sscanf(text, wire::kOptionsFormat, &wanted.version, &wanted.interval_ns,
                                     &wanted.ring_capacity, &wanted.all_threads, &wanted.follow_code) != 5) {
    return StartResult::kWrongVersion;
  }
  const char* socket_path = std::strchr(text, '/');
  if (wanted.version != wire::kVersion || socket_path == nullptr ||
      !std::has_single_bit(wanted.ring_capacity) ||
      wanted.ring_capacity !=
          std::clamp(wanted.ring_capacity, wire::kMinRingCapacity, wire::kMaxRingCapacity)) {
    return StartResult::kWrongVersion;
  }
  const bool launched = main_thread != 0;
  if (!wait_until_idle(launched ? 0 : kHandOverWaitMs) || exiting) return StartResult::kBusy;

  options = wanted;
  address_in_libjvm = vm;

  const wire::Message hello{.type = wire::MessageType::kHello,
                            .tid = main_thread,
                            .time_ns = clock_nanos(CLOCK_MONOTONIC),
                            .process_cpu_ns = clock_nanos(CLOCK_PROCESS_CPUTIME_ID)};
  StartResult result = channel.open(socket_path, options.ring_capacity, hello);
  recording = true;
  if (result == StartResult::kStarted && !sampler::start(channel, options.interval_ns)) {
    channel.ring().header().signal_lost = 1;
    result = StartResult::kNoFreeSignal;
  }
  // Before the thread, which may end the recording at once.
  if (result == StartResult::kStarted && options.follow_code != 0)
    channel.ring().header().follows_code = code_events::start(vm, channel) ? 1 : 0;
  if (result == StartResult::kStarted && !start_thread()) result = StartResult::kNoResources;
  if (result != StartResult::kStarted) end_recording();

  [[maybe_unused]] static const int once =
      std::atexit(wait_for_last_drain) | pthread_atfork(nullptr, nullptr, on_fork_in_child);
  return result;
}

}  // namespace
}  // namespace vmscope::agent

// NOLINTBEGIN(readability-identifier-naming): JVMTI's names

/// Never fails: that would stop the JVM from starting.
extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  vmscope::agent::start_recording(vm, options, static_cast<uint32_t>(syscall(SYS_gettid)));
  return 0;
}

extern "C" JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  const std::string_view prefix = vmscope::wire::kRetransformPrefix;
  if (options != nullptr && std::string_view(options).starts_with(prefix))
    return static_cast<int>(vmscope::agent::retransform(vm, options + prefix.size()));
  return static_cast<int>(vmscope::agent::start_recording(vm, options, 0));
}

// NOLINTEND(readability-identifier-naming)
