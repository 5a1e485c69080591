#include "thread_hook.h"

#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>

namespace vmscope::agent {
namespace {

using Routine = void* (*)(void*);
using Create = int (*)(pthread_t*, const pthread_attr_t*, Routine, void*);

struct Start {
  Routine routine;
  void* argument;
};

Create* import_slot = nullptr;
Create replaced = nullptr;
Create next_create = nullptr;
bool hooked = false;
bool has_end_key = false;
pthread_key_t end_key;
ThreadCallback start_callback = nullptr;
ThreadCallback end_callback = nullptr;

/// Apart from `run_thread`, so that its last call is a jump and stacks hold no frame of ours.
[[gnu::noinline]] Start begin_thread(void* pending) {
  const Start start = *static_cast<Start*>(pending);
  std::free(pending);
  pthread_setspecific(end_key, &end_key);
  start_callback();
  return start;
}

void* run_thread(void* pending) {
  const Start start = begin_thread(pending);
  return start.routine(start.argument);
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, Routine routine, void* argument) {
  auto* pending = static_cast<Start*>(std::malloc(sizeof(Start)));
  if (pending == nullptr) return next_create(thread, attributes, routine, argument);
  *pending = {routine, argument};
  const int error = next_create(thread, attributes, run_thread, pending);
  if (error != 0) std::free(pending);
  return error;
}

bool contains(const dl_phdr_info& library, const void* address) {
  for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - library.dlpi_addr - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && offset < segment.p_memsz) return true;
  }
  return false;
}

/// The value of a dynamic-section entry, or 0. The loader has made the addresses among them absolute.
uintptr_t dynamic_entry(const dl_phdr_info& library, Elf64_Sxword tag) {
  for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (auto* entry = reinterpret_cast<const Elf64_Dyn*>(library.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

Create* find_import(const dl_phdr_info& library, Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic_entry(library, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(library, DT_STRTAB));
  const auto* table = reinterpret_cast<const Elf64_Rela*>(dynamic_entry(library, table_tag));
  if (!contains(library, symbols) || !contains(library, names) || !contains(library, table)) return nullptr;
  for (const auto& relocation : std::span(table, dynamic_entry(library, size_tag) / sizeof(Elf64_Rela))) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
        std::strcmp(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name, "pthread_create") == 0) {
      return reinterpret_cast<Create*>(library.dlpi_addr + relocation.r_offset);
    }
  }
  return nullptr;
}

int inspect_library(dl_phdr_info* library, size_t /*size*/, void* address_in_library) {
  if (!contains(*library, address_in_library)) return 0;
  import_slot = find_import(*library, DT_JMPREL, DT_PLTRELSZ);
  if (import_slot == nullptr) import_slot = find_import(*library, DT_RELA, DT_RELASZ);
  if (import_slot == nullptr) return 1;
  replaced = *import_slot;
  // An import that is not bound yet leads to the lazy binder, which would write over the hook.
  next_create = contains(*library, reinterpret_cast<const void*>(replaced)) ? pthread_create : replaced;
  return 1;
}

/// Has the kernel add 0 to the word, which fails instead of faulting if it is read-only.
bool is_writable(void* word) {
  uint32_t nobody = 0;
  return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

/// Leaves the page's protection as it was: another tool may have made it writable and count on that.
bool exchange_import(Create expected, Create desired) {
  const auto page_size = static_cast<uintptr_t>(getpagesize());
  auto* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(import_slot) & ~(page_size - 1));
  const bool read_only = !is_writable(import_slot);
  if (read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
  const bool exchanged = std::atomic_ref(*import_slot).compare_exchange_strong(expected, desired);
  if (read_only) mprotect(page, page_size, PROT_READ);
  return exchanged;
}

}  // namespace

bool hook_new_threads(const void* address_in_library, ThreadCallback on_start, ThreadCallback on_end) {
  start_callback = on_start;
  end_callback = on_end;
  if (hooked) return true;
  has_end_key = has_end_key || pthread_key_create(&end_key, [](void*) { end_callback(); }) == 0;
  dl_iterate_phdr(inspect_library, const_cast<void*>(address_in_library));
  hooked = has_end_key && import_slot != nullptr && exchange_import(replaced, create_thread);
  return hooked;
}

void unhook_new_threads() {
  hooked = hooked && !exchange_import(create_thread, replaced);
}

}  // namespace vmscope::agent
