#include "os/remote_memory.h"

#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <numeric>

namespace vmscope::os {
namespace {

template <typename Reader>
std::string read_terminated(Reader& reader, uint64_t address) {
  std::array<char, 256> text;
  const size_t size = reader.read_some(address, std::as_writable_bytes(std::span(text)));
  const size_t length = strnlen(text.data(), size);
  return {text.data(), length < size ? length : 0};
}

void* remote(uint64_t address) {
  return reinterpret_cast<void*>(address);
}

}  // namespace

RemoteMemory::RemoteMemory(pid_t pid, Fd mem_file) : pid_(pid), mem_file_(std::move(mem_file)) {
  // Permission is checked before the address is.
  errno = 0;
  read<char>(0);
  use_syscall_ = errno != EPERM && errno != ENOSYS;
}

/// Through /proc/PID/mem there is only ever one source.
size_t RemoteMemory::transfer(std::span<const iovec> sources, std::span<std::byte> into) const {
  if (into.empty()) return 0;
  if (cache_ != nullptr && into.size() <= CachedReads::kPageSize) {
    PageCache* const pages = std::exchange(cache_, nullptr);  // It reads its own pages from here.
    size_t done = 0;
    for (const iovec& source : sources) {
      const size_t count =
          pages->read_some(reinterpret_cast<uint64_t>(source.iov_base), into.subspan(done, source.iov_len));
      done += count;
      if (count < source.iov_len) break;
    }
    cache_ = pages;
    return done;
  }
  const iovec local{into.data(), into.size()};
  const ssize_t count = use_syscall_ ? process_vm_readv(pid_, &local, 1, sources.data(), sources.size(), 0)
                                     : pread(mem_file_.get(), into.data(), into.size(),
                                             reinterpret_cast<off_t>(sources[0].iov_base));
  if (count == 0 || (count < 0 && errno == ESRCH)) gone_ = true;
  return std::max<ssize_t>(count, 0);
}

size_t RemoteMemory::read_some(uint64_t address, std::span<std::byte> into) const {
  return transfer(std::array{iovec{remote(address), into.size()}}, into);
}

std::string RemoteMemory::read_string(uint64_t address) const {
  return read_terminated(*this, address);
}

std::vector<std::byte> RemoteMemory::read_ranges(std::span<const Range> ranges) const {
  std::vector<std::byte> bytes;
  std::vector<iovec> sources;
  while (!ranges.empty()) {
    const auto group = ranges.first(use_syscall_ ? std::min<size_t>(IOV_MAX, ranges.size()) : 1);
    ranges = ranges.subspan(group.size());
    size_t wanted = 0;
    sources.clear();
    for (const Range& range : group) {
      sources.push_back({remote(range.address), range.size});
      wanted += range.size;
    }
    bytes.resize(bytes.size() + wanted);
    const size_t missing = wanted - transfer(sources, std::span(bytes).last(wanted));
    bytes.resize(bytes.size() - missing);
    if (missing != 0) break;
  }
  return bytes;
}

std::vector<std::optional<uint64_t>> RemoteMemory::read_words(std::span<const uint64_t> addresses) const {
  // The kernel's cost is per range and page, not per byte, so words that lie close share a range.
  constexpr uint64_t kLongestRange = 512;
  std::vector<uint32_t> order(addresses.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return addresses[a] < addresses[b]; });

  std::vector<Range> ranges;
  std::vector<size_t> offsets(addresses.size());  // Into the buffer, in which the ranges follow each other.
  size_t total = 0;

  for (const uint32_t i : order) {
    if (ranges.empty() || addresses[i] - ranges.back().address > kLongestRange)
      ranges.push_back({addresses[i], 0});
    const size_t length = addresses[i] - ranges.back().address + sizeof(uint64_t);
    total += length - std::exchange(ranges.back().size, length);
    offsets[i] = total - sizeof(uint64_t);
  }

  const std::vector<std::byte> buffer = read_ranges(ranges);
  const CopiedBytes copied{0, buffer};
  std::vector<std::optional<uint64_t>> words(addresses.size());
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] = copied.contains(offsets[i], sizeof(uint64_t)) ? copied.read(offsets[i]) : read(addresses[i]);
  }
  return words;
}

size_t PageCache::read_some(uint64_t address, std::span<std::byte> into) {
  size_t done = 0;
  while (done < into.size()) {
    const uint64_t offset = (address + done) & (page_size_ - 1);
    const auto [entry, added] = pages_.try_emplace(address + done - offset);
    std::vector<std::byte>& page = entry->second;
    if (added) {
      page.resize(page_size_);
      page.resize(memory_.read_some(entry->first, page));
    }
    if (offset >= page.size()) break;
    const size_t count = std::min(into.size() - done, page.size() - offset);
    std::memcpy(into.data() + done, page.data() + offset, count);
    done += count;
  }
  return done;
}

std::string PageCache::read_string(uint64_t address) {
  return read_terminated(*this, address);
}

}  // namespace vmscope::os
