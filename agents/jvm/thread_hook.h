#pragma once

namespace vmscope::agent {

using ThreadCallback = void (*)();

/// Has every thread that the library at `address_in_library` creates call `on_start` first and `on_end`
/// last. It redirects that library's import of pthread_create, which needs no JVMTI environment and sees GC
/// and compiler threads too. False if the import cannot be redirected.
bool hook_new_threads(const void* address_in_library, ThreadCallback on_start, ThreadCallback on_end);

/// Puts the import back, unless somebody else has redirected it since. The callbacks can still be called.
void unhook_new_threads();

}  // namespace vmscope::agent
