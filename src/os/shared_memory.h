#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <utility>

#include "os/file.h"

namespace vmscope::os {

/// Owns a shared, writable mapping of a file. Empty (false), with errno set, if mmap failed.
class SharedMemory {
 public:
  SharedMemory() = default;
  SharedMemory(const Fd& file, size_t size)
      : data_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file.get(), 0)),
        size_(size) {}
  SharedMemory(SharedMemory&& other) noexcept { *this = std::move(other); }
  SharedMemory& operator=(SharedMemory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~SharedMemory() {
    if (*this) munmap(data_, size_);
  }

  explicit operator bool() const { return data_ != MAP_FAILED; }
  std::byte* data() const { return static_cast<std::byte*>(data_); }
  size_t size() const { return size_; }

 private:
  void* data_ = MAP_FAILED;
  size_t size_ = 0;
};

}  // namespace vmscope::os
