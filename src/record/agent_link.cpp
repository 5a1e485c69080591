#include "record/agent_link.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <bit>
#include <cstring>

namespace vmscope::record {
namespace {

constexpr int kHelloWaitMs = 1000;
/// No sample stands for more, and sums of these cannot overflow.
constexpr uint64_t kHeaviestSample = Nanos(std::chrono::minutes(10)).count();

bool is_readable(const os::Fd& socket, int wait_ms) {
  pollfd readable{.fd = socket.get(), .events = POLLIN};
  return poll(&readable, 1, wait_ms) > 0;
}

bool is_on(const os::Fd& file, int64_t file_system) {
  struct statfs info {};
  return fstatfs(file.get(), &info) == 0 && info.f_type == file_system;
}

/// 0 unless the file is a ring that cannot shrink under our mapping, which would be a SIGBUS.
size_t ring_capacity(const os::Fd& ring) {
  struct stat info {};
  const int seals = fcntl(ring.get(), F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || !is_on(ring, TMPFS_MAGIC) || fstat(ring.get(), &info) != 0)
    return 0;
  const size_t capacity = info.st_size - wire::kRingDataOffset;
  const bool valid = std::has_single_bit(capacity) && capacity >= wire::kMinRingCapacity &&
                     capacity <= wire::kMaxRingCapacity;
  return valid ? capacity : 0;
}

}  // namespace

std::unique_ptr<AgentLink> AgentLink::greet(os::Fd socket, pid_t pid) {
  if (!is_readable(socket, kHelloWaitMs)) return nullptr;

  wire::Message hello{};
  std::array<int, 2> numbers = {-1, -1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> control{};
  iovec content{&hello, sizeof hello};
  msghdr packet{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const ssize_t size = recvmsg(socket.get(), &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (const cmsghdr* rights = size > 0 ? CMSG_FIRSTHDR(&packet) : nullptr;
      rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    std::memcpy(numbers.data(), CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
  }
  const os::Fd ring(numbers[0]);
  os::Fd mem_file(numbers[1]);
  if (!is_on(mem_file, PROC_SUPER_MAGIC)) mem_file = {};

  const size_t capacity = ring_capacity(ring);
  if (size != sizeof hello || hello.type != wire::MessageType::kHello || hello.version != wire::kVersion ||
      capacity == 0) {
    return nullptr;
  }
  os::SharedMemory memory(ring, wire::kRingDataOffset + capacity);
  if (!memory) return nullptr;
  return std::unique_ptr<AgentLink>(
      new AgentLink(std::move(socket), pid, hello, std::move(memory), std::move(mem_file)));
}

AgentLink::AgentLink(os::Fd socket, pid_t pid, const wire::Message& hello, os::SharedMemory memory,
                     os::Fd mem_file)
    : socket_(std::move(socket)),
      pid_(pid),
      hello_(hello),
      memory_(std::move(memory)),
      mem_file_(std::move(mem_file)),
      ring_(memory_.data(), memory_.size() - wire::kRingDataOffset) {}

bool AgentLink::read_messages() {
  constexpr int kMostMessages = 64;
  for (int i = 0; i < kMostMessages; ++i) {
    wire::Message message{};
    const ssize_t size = recv(socket_.get(), &message, sizeof message, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) break;
    is_exiting_ = is_exiting_ || message.type == wire::MessageType::kExiting;
    if (size <= 0 || is_exiting_) return false;
  }
  return true;
}

bool AgentLink::has_news() const {
  return ring_.header().threads_sampled != threads_seen_ || is_readable(socket_, 0);
}

/// False if the record is malformed.
bool AgentLink::take(const wire::RingReader::Record& record, Batch& batch) {
  const os::CopiedBytes payload{0, record.payload};
  switch (record.type) {
    case wire::RecordType::kCpuSample: {
      const auto sample = payload.read<wire::CpuSample>(0);
      if (!sample || sample->weight_ns == 0 || sample->weight_ns > kHeaviestSample) return false;
      const auto registers =
          machine::Registers::from_signal_context(std::as_bytes(std::span(sample->registers)));
      batch.samples.push_back({sample->tid, Nanos(sample->weight_ns), /*from_timer=*/true});
      batch.snapshots.push_back({registers,
                                 {registers.sp(), record.payload.subspan(sizeof *sample)},
                                 sample->stack_is_cut != 0,
                                 Nanos(sample->time_ns)});
      handler_time_ += Nanos(sample->handler_ns);
      return true;
    }
    case wire::RecordType::kThreadStart:
    case wire::RecordType::kThreadEnd: {
      const auto notice = payload.read<wire::ThreadNotice>(0);
      if (!notice) return false;
      using Kind = Batch::ThreadNews::Kind;
      batch.thread_news.push_back(
          {notice->tid,
           record.type == wire::RecordType::kThreadEnd ? Kind::kEnded : Kind::kStarted,
           Nanos(notice->time_ns),
           {notice->name, strnlen(notice->name, sizeof notice->name)}});
      return true;
    }
    case wire::RecordType::kCodeLoad:
    case wire::RecordType::kCodeUnload:
    case wire::RecordType::kStub: {
      const auto notice = payload.read<wire::CodeNotice>(0);
      if (!notice) return false;
      const auto name = record.payload.subspan(sizeof *notice);
      batch.code_notices.push_back({record.type,
                                    Nanos(notice->time_ns),
                                    notice->address,
                                    notice->size,
                                    notice->method_id,
                                    {reinterpret_cast<const char*>(name.data()), name.size()}});
      return true;
    }
    default:
      return false;
  }
}

bool AgentLink::read(Batch& batch) {
  threads_seen_ = ring_.header().threads_sampled;
  const bool goes_on = read_messages();
  while (const auto record = ring_.next()) malformed_ += take(*record, batch) ? 0 : 1;
  return goes_on && !ring_.corrupt();
}

void AgentLink::end_log_with_recording(std::string_view path) const {
  const wire::Message message{.type = wire::MessageType::kEndLog};
  std::string packet(reinterpret_cast<const char*>(&message), sizeof message);
  packet += path;
  send(socket_.get(), packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void AgentLink::arm_timer(uint32_t tid) const {
  const wire::Message message{.type = wire::MessageType::kArmTimer, .tid = tid};
  send(socket_.get(), &message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

uint64_t AgentLink::lost_samples() const {
  return std::min<uint64_t>(ring_.header().dropped, UINT32_MAX) + malformed_;
}

std::vector<std::string> AgentLink::troubles() const {
  std::vector<std::string> sentences;
  if (ring_.corrupt())
    sentences.emplace_back("The recording ends early: the JVM overwrote the agent's buffer.");
  if (ring_.header().signal_lost != 0) {
    sentences.emplace_back(
        "The recording ends early: the application took the last signal that CPU timers could use. "
        "Record with --no-agent.");
  }
  if (const uint64_t count = ring_.header().threads_without_timer; count != 0) {
    sentences.push_back(
        fmt::format("{} threads got no CPU timer and were not sampled. Raise the JVM's `ulimit -i`.", count));
  }
  return sentences;
}

}  // namespace vmscope::record
