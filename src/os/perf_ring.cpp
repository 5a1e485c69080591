#include "os/perf_ring.h"

#include <sys/syscall.h>

#include <atomic>
#include <cstring>

namespace vmscope::os {

Fd perf_event_open(perf_event_attr& settings, pid_t tid, int cpu) {
  return Fd(static_cast<int>(syscall(SYS_perf_event_open, &settings, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

void PerfRing::read(const std::function<void(uint32_t, std::span<const std::byte>)>& visit) {
  const std::span<const std::byte> data(memory_.data() + control().data_offset, control().data_size);
  const uint64_t head = std::atomic_ref(control().data_head).load(std::memory_order_acquire);
  while (position_ < head) {
    std::span<const std::byte> record = data.subspan(position_ & (data.size() - 1));
    perf_event_header header{};
    std::memcpy(&header, record.data(), sizeof header);
    if (header.size > record.size()) {
      wrapped_.assign(record.begin(), record.end());
      const auto rest = data.first(header.size - record.size());
      wrapped_.insert(wrapped_.end(), rest.begin(), rest.end());
      record = wrapped_;
    }
    // Records are far apart. The next ones' places are known, since most have the same size.
    for (uint64_t line = 0; line < 4; ++line)
      __builtin_prefetch(&data[(position_ + 4 * header.size + 64 * line) & (data.size() - 1)]);
    __builtin_prefetch(&data[(position_ + 4 * header.size - sizeof(uint64_t)) & (data.size() - 1)]);
    visit(header.type, record.first(header.size).subspan(sizeof header));
    position_ += header.size;
  }
}

void PerfRing::release() {
  std::atomic_ref(control().data_tail).store(position_, std::memory_order_release);
}

}  // namespace vmscope::os
