#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <sys/types.h>
#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/file.h"

namespace vmscope::os {

/// Bytes that were copied from `address` in another process.
struct CopiedBytes {
  uint64_t address = 0;
  std::span<const std::byte> bytes;

  uint64_t end() const { return address + bytes.size(); }
  bool contains(uint64_t place, size_t size) const {
    return size <= bytes.size() && place - address <= bytes.size() - size;
  }

  /// Only for what it `contains`.
  template <typename T = uint64_t>
  T at(uint64_t place) const {
    T value;
    __builtin_memcpy(&value, bytes.data() + (place - address), sizeof value);
    return value;
  }

  template <typename T = uint64_t>
  std::optional<T> read(uint64_t place) const {
    return contains(place, sizeof(T)) ? std::optional(at<T>(place)) : std::nullopt;
  }
};

class PageCache;

/// Reads another process's memory while it runs. Any read may fail, and any value may be rubbish.
class RemoteMemory {
 public:
  /// `mem_file` is the process's /proc/PID/mem, for where ptrace rules let only the process open it.
  explicit RemoteMemory(pid_t pid, Fd mem_file = {});
  RemoteMemory(const RemoteMemory&) = delete;

  /// False if the kernel does not let us read at all.
  bool permitted() const { return use_syscall_ || static_cast<bool>(mem_file_); }
  /// True once a read has found that the process no longer has any memory.
  bool gone() const { return gone_; }

  /// Returns how many bytes from the start could be read.
  size_t read_some(uint64_t address, std::span<std::byte> into) const;
  bool read(uint64_t address, std::span<std::byte> into) const {
    return read_some(address, into) == into.size();
  }

  template <typename T = uint64_t>
  std::optional<T> read(uint64_t address) const {
    T value;
    return read(address, std::as_writable_bytes(std::span(&value, 1))) ? std::optional(value) : std::nullopt;
  }

  /// A NUL-terminated string of at most 255 bytes; empty if there is none.
  std::string read_string(uint64_t address) const;

  struct Range {
    uint64_t address;
    size_t size;
  };
  /// Copies the ranges one after the other, in few system calls. It ends early where one cannot be read.
  std::vector<std::byte> read_ranges(std::span<const Range> ranges) const;

  /// The 8 bytes at each address, in few system calls.
  std::vector<std::optional<uint64_t>> read_words(std::span<const uint64_t> addresses) const;

 private:
  friend class CachedReads;

  size_t transfer(std::span<const iovec> sources, std::span<std::byte> into) const;

  pid_t pid_;
  Fd mem_file_;
  bool use_syscall_ = true;
  mutable bool gone_ = false;
  mutable PageCache* cache_ = nullptr;
};

/// Makes many small reads of the same few pages cheap. It never sees a change, so keep it for one job.
class PageCache {
 public:
  /// `page_size` is a power of two, at most the kernel's.
  PageCache(const RemoteMemory& memory, size_t page_size) : memory_(memory), page_size_(page_size) {}

  size_t read_some(uint64_t address, std::span<std::byte> into);
  std::string read_string(uint64_t address);

 private:
  const RemoteMemory& memory_;
  size_t page_size_;
  boost::unordered_flat_map<uint64_t, std::vector<std::byte>> pages_;
};

/// For as long as it lives, all small reads of `memory` go through a PageCache.
class CachedReads {
 public:
  explicit CachedReads(const RemoteMemory& memory) : memory_(memory), pages_(memory, kPageSize) {
    memory_.cache_ = &pages_;
  }
  CachedReads(const CachedReads&) = delete;
  ~CachedReads() { memory_.cache_ = nullptr; }

  static constexpr size_t kPageSize = 4096;

 private:
  const RemoteMemory& memory_;
  PageCache pages_;
};

}  // namespace vmscope::os
