#include "os/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <utility>

namespace vmscope::os {

void prefer_huge_pages() {
  static bool done = false;
  if (std::exchange(done, true)) return;
  constexpr int kSize = 64 << 20;
  mallopt(M_TOP_PAD, kSize);
  mallopt(M_TRIM_THRESHOLD, 2 * kSize);
  mallopt(M_MMAP_THRESHOLD, kSize / 4);
  const uintptr_t begin = reinterpret_cast<uintptr_t>(sbrk(0)) & ~static_cast<uintptr_t>(getpagesize() - 1);
  void* volatile forces_growth = std::malloc(kSize / 8);
  std::free(forces_growth);
  madvise(reinterpret_cast<void*>(begin), reinterpret_cast<uintptr_t>(sbrk(0)) - begin, MADV_HUGEPAGE);
}

}  // namespace vmscope::os
