// The native half of NativeCalls.java.

#include <jni.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

// It keeps no frame pointer, and uses that register for something else.
asm(R"(
  .text
  .type bare_loop, @function
bare_loop:
  push %rbp
  sub $24, %rsp
  mov $20000, %ebp
1:
  push %rbp
  pop %rax
  dec %ebp
  jnz 1b
  add $24, %rsp
  pop %rbp
  ret
  .size bare_loop, . - bare_loop
)");
extern "C" void bare_loop();

namespace sample {

JavaVM* vm = nullptr;
std::atomic<int> handled = 0;

/// Spends its time in libc, the vDSO and the kernel.
template <int Millis>
[[gnu::noinline]] int64_t poll_clock(clockid_t clock) {
  const auto now = [&] {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  const int64_t end = now() + Millis * int64_t{1'000'000};
  while (now() < end) {
  }
  return end;
}

[[gnu::noinline]] void call_java(JNIEnv* env, const char* method) {
  jclass owner = env->FindClass("NativeCalls");
  env->CallStaticVoidMethod(owner, env->GetStaticMethodID(owner, method, "()V"));
  env->ExceptionCheck();
}

void* thread_main(void* /*unused*/) {
  JNIEnv* env = nullptr;
  vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
  call_java(env, "calledFromNativeThread");
  vm->DetachCurrentThread();
  return nullptr;
}

}  // namespace sample

extern "C" {

JNIEXPORT void Java_NativeCalls_callBack(JNIEnv* env, jclass /*owner*/) {
  sample::poll_clock<5>(CLOCK_THREAD_CPUTIME_ID);
  sample::call_java(env, "calledBack");
}

JNIEXPORT void Java_NativeCalls_withoutUnwindTables(JNIEnv* /*env*/, jclass /*owner*/) {
  bare_loop();
}

JNIEXPORT void Java_NativeCalls_callFromNativeThread(JNIEnv* env, jclass /*owner*/) {
  env->GetJavaVM(&sample::vm);
  pthread_t thread{};
  pthread_create(&thread, nullptr, sample::thread_main, nullptr);
  pthread_join(thread, nullptr);
}

JNIEXPORT void Java_NativeCalls_onAnotherStack(JNIEnv* /*env*/, jclass /*owner*/) {
  static std::array<char, 64 << 10> stack;
  ucontext_t back{};
  ucontext_t other{};
  getcontext(&other);
  other.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  other.uc_link = &back;
  makecontext(
      &other, [] { sample::poll_clock<100>(CLOCK_MONOTONIC); }, 0);
  swapcontext(&back, &other);
}

JNIEXPORT jint Java_NativeCalls_takeSignals(JNIEnv* /*env*/, jclass /*owner*/) {
  for (const int signal : {SIGURG, SIGPROF}) std::signal(signal, [](int) { ++sample::handled; });
  return sample::handled;
}
}
