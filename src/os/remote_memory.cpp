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

size_t RemoteMemory::read_some(uint64_t address, std::span<std::byte> into) const {
  if (into.empty()) return 0;
  const iovec local{into.data(), into.size()};
  const iovec source{remote(address), into.size()};
  const ssize_t count = use_syscall_
                            ? process_vm_readv(pid_, &local, 1, &source, 1, 0)
                            : pread(mem_file_.get(), into.data(), into.size(), static_cast<off_t>(address));
  if (count == 0 || (count < 0 && errno == ESRCH)) gone_ = true;
  return std::max<ssize_t>(count, 0);
}

std::string RemoteMemory::read_string(uint64_t address) const {
  return read_terminated(*this, address);
}

std::vector<std::optional<uint64_t>> RemoteMemory::read_words(std::span<const uint64_t> addresses) const {
  // The kernel's cost is per range and page, not per byte, so words that lie close share a range.
  constexpr uint64_t kLongestRange = 512;
  std::vector<uint32_t> order(addresses.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return addresses[a] < addresses[b]; });

  std::vector<iovec> ranges;
  std::vector<size_t> offsets(addresses.size());  // Into the buffer, in which the ranges follow each other.
  size_t total = 0;
  uint64_t range_start = 0;
  for (const uint32_t i : order) {
    if (ranges.empty() || addresses[i] - range_start > kLongestRange) {
      range_start = addresses[i];
      ranges.push_back({remote(range_start), 0});
    }
    const size_t length = addresses[i] - range_start + sizeof(uint64_t);
    total += length - std::exchange(ranges.back().iov_len, length);
    offsets[i] = total - sizeof(uint64_t);
  }

  std::vector<std::byte> buffer(total);
  size_t filled = 0;
  for (size_t first = 0; use_syscall_ && first < ranges.size(); first += IOV_MAX) {
    const auto batch = std::span(ranges).subspan(first, std::min<size_t>(IOV_MAX, ranges.size() - first));
    const size_t wanted = std::accumulate(batch.begin(), batch.end(), size_t{0},
                                          [](size_t sum, const iovec& range) { return sum + range.iov_len; });
    const iovec local{buffer.data() + filled, wanted};
    const size_t count =
        std::max<ssize_t>(0, process_vm_readv(pid_, &local, 1, batch.data(), batch.size(), 0));
    filled += count;
    if (count < wanted) break;
  }

  const CopiedBytes copied{0, std::span(buffer).first(filled)};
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
