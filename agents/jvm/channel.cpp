#include "channel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

namespace vmscope::agent {
namespace {

constexpr int kSendFlags = MSG_DONTWAIT | MSG_NOSIGNAL;

bool send_with_files(int socket, wire::Message message, std::span<const int> files) {
  alignas(cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))] = {};
  iovec content{&message, sizeof message};
  msghdr packet{.msg_iov = &content,
                .msg_iovlen = 1,
                .msg_control = control,
                .msg_controllen = CMSG_SPACE(files.size_bytes())};
  auto* rights = reinterpret_cast<cmsghdr*>(control);
  *rights = {.cmsg_len = CMSG_LEN(files.size_bytes()), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), files.data(), files.size_bytes());
  return sendmsg(socket, &packet, kSendFlags) >= 0;
}

/// The socket's path outlives a killed recorder in the environment of a launched daemon, so another user
/// could be listening there by now. Such a user must not get this process's memory.
bool peer_is_trusted(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  const bool outside_our_container = peer.pid == 0;
  return peer.uid == 0 || peer.uid == geteuid() || outside_our_container;
}

}  // namespace

wire::StartResult Channel::open(const char* socket_path, size_t ring_capacity, const wire::Message& hello) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::strncpy(address.sun_path, socket_path, sizeof address.sun_path - 1);
  socket_ = ::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool connected = connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
                         peer_is_trusted(socket_);
  if (connected && share_ring(ring_capacity, hello)) return wire::StartResult::kStarted;
  close();
  return connected ? wire::StartResult::kNoResources : wire::StartResult::kNoSocket;
}

bool Channel::share_ring(size_t capacity, const wire::Message& hello) {
  const int ring = static_cast<int>(syscall(SYS_memfd_create, "vmscope", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (ring < 0) return false;
  memory_size_ = wire::kRingDataOffset + capacity;
  // Allocated and mapped now, so that the signal handler takes no page fault, which could be a SIGBUS.
  if (fallocate(ring, 0, 0, static_cast<off_t>(memory_size_)) == 0 &&
      fcntl(ring, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    void* memory = mmap(nullptr, memory_size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, ring, 0);
    memory_ = memory == MAP_FAILED ? nullptr : memory;
  }
  const int files[] = {ring, ::open("/proc/self/mem", O_RDONLY | O_CLOEXEC)};
  const std::span<const int> opened(files, files[1] < 0 ? 1 : 2);
  const bool shared = memory_ != nullptr && send_with_files(socket_, hello, opened);
  for (const int file : opened) ::close(file);
  if (shared) ring_ = wire::RingWriter(memory_, capacity);
  return shared;
}

void Channel::close() {
  if (memory_ != nullptr) munmap(memory_, memory_size_);
  if (socket_ >= 0) ::close(socket_);
  *this = {};
}

bool Channel::send(wire::MessageType type) const {
  const wire::Message message{.type = type};
  return ::send(socket_, &message, sizeof message, kSendFlags) >= 0;
}

}  // namespace vmscope::agent
