// The native methods of CallChain. They run a floor on the calling thread.

#include "floors.h"

#include <fcntl.h>
#include <jni.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace {

using vmscope::bench::Floor;

Floor running;
int64_t period = 0;
int event = -1;
timer_t timer;
std::atomic<int64_t> signals;

bool start_perf() {
  perf_event_attr attributes{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof attributes, .config = PERF_COUNT_SW_CPU_CLOCK};
  attributes.sample_period = period;
  attributes.exclude_kernel = 1;
  event = static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (event < 0 || running == Floor::kPerfAlone) return event >= 0;
  const f_owner_ex owner{F_OWNER_TID, gettid()};
  return fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, SIGPROF) == 0 &&
         fcntl(event, F_SETFL, O_ASYNC) == 0;
}

bool start_timer() {
  sigevent notice{.sigev_signo = SIGPROF, .sigev_notify = SIGEV_THREAD_ID};
  notice._sigev_un._tid = gettid();
  const timespec interval{period / 1'000'000'000, period % 1'000'000'000};
  const itimerspec schedule{interval, interval};
  return timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &timer) == 0 &&
         timer_settime(timer, 0, &schedule, nullptr) == 0;
}

}  // namespace

extern "C" JNIEXPORT jint Java_CallChain_startFloor(JNIEnv* /*env*/, jclass /*type*/, jint kind,
                                                    jlong interval) {
  running = static_cast<Floor>(kind);
  period = interval;
  signals = 0;
  std::signal(SIGPROF, [](int) { ++signals; });
  return (running == Floor::kTimerAndSignal ? start_timer() : start_perf()) ? 0 : errno;
}

extern "C" JNIEXPORT jlong Java_CallChain_stopFloor(JNIEnv* /*env*/, jclass /*type*/) {
  if (running == Floor::kTimerAndSignal) {
    timer_delete(timer);
    return signals;
  }
  int64_t cpu_time = 0;
  const bool counted = read(event, &cpu_time, sizeof cpu_time) == sizeof cpu_time;
  close(event);
  return running == Floor::kPerfAlone && counted ? cpu_time / period : signals.load();
}
