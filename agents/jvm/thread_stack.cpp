// pthread_getattr_np is no use for threads that were running before the agent came: it allocates, and on
// another thread it races with that thread's end. But libc's descriptor of a thread, to which pthread_self
// points, holds the address and size of its stack, at the same offset in every thread.

#include "thread_stack.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstddef>

extern "C" void* __libc_stack_end;  // NOLINT: glibc's name for the top of the first thread's stack

namespace vmscope::agent {
namespace {

/// Room for libc's own frames, which are older than a start routine's.
constexpr uintptr_t kLibcFrames = 512;
/// The kernel maps nothing else this close below the first thread's stack, unless the limit is lower.
constexpr uintptr_t kFirstStackSize = 8 << 20;

size_t bounds_index = 0;   // In words from the descriptor's start; 0 if not found.
uintptr_t unused_top = 0;  // From the oldest frame to the descriptor: thread-local storage.
uintptr_t first_stack_low = 0;

const uintptr_t* descriptor() {
  return reinterpret_cast<const uintptr_t*>(pthread_self());
}

}  // namespace

void learn_stack_layout(uintptr_t entry_frame) {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  first_stack_low =
      reinterpret_cast<uintptr_t>(__libc_stack_end) - std::min(limit.rlim_cur, kFirstStackSize) / 2;

  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);

  const uintptr_t end = reinterpret_cast<uintptr_t>(low) + size;
  const uintptr_t* words = descriptor();
  const auto self = reinterpret_cast<uintptr_t>(words);
  if (self < entry_frame || self >= end) return;
  unused_top = self - std::min(self, entry_frame + kLibcFrames);
  for (size_t i = 1; i + 1 < (end - self) / sizeof(uintptr_t); ++i) {
    if (words[i] != 0 && words[i] < entry_frame && words[i] + words[i + 1] == end) {
      bounds_index = i;
      return;
    }
  }
}

uintptr_t stack_top(uintptr_t sp) {
  const auto first_top = reinterpret_cast<uintptr_t>(__libc_stack_end);
  if (sp >= first_stack_low && sp < first_top) return first_top;
  if (bounds_index == 0) return 0;

  const uintptr_t* words = descriptor();
  const auto self = reinterpret_cast<uintptr_t>(words);
  const uintptr_t low = words[bounds_index];
  const uintptr_t top = self - unused_top;
  const bool holds_descriptor = low != 0 && self - low < words[bounds_index + 1];
  return holds_descriptor && sp >= low && sp < top ? top : 0;
}

}  // namespace vmscope::agent
