#include "record/agent_listener.h"

#include <fmt/printf.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <thread>

#include "os/error.h"

namespace vmscope::record {

bool needs_perf_events(const Settings& settings) {
  return settings.interval < os::kernel_tick();
}

AgentListener::AgentListener(const os::Process& viewer)
    : entry_(viewer, ".socket"), socket_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  entry_.path_for_us().copy(address.sun_path, sizeof address.sun_path - 1);
  // The JVM may be another user's, so anybody may connect, and `accept` looks at who it is.
  const mode_t mask = umask(0);
  const bool bound = bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  umask(mask);
  if (!bound || listen(socket_.get(), SOMAXCONN) != 0) {
    throw Error(fmt::format("cannot create a socket in the JVM's /tmp: {}", errno_text()),
                "Give the JVM a /tmp that can be written to, or use --no-agent.");
  }
}

std::string AgentListener::agent_options(const Settings& settings) const {
  // It counts against the target's memory. A quarter of it is the deepest stack that is copied whole.
  const uint64_t capacity = std::thread::hardware_concurrency() <= 8 ? 4 << 20 : 8 << 20;
  return fmt::sprintf(wire::kOptionsFormat, wire::kVersion, settings.interval.count(), capacity,
                      needs_perf_events(settings) ? 0 : 1, settings.jit ? 1 : 0) +
         entry_.path_for_viewer();
}

std::unique_ptr<AgentLink> AgentListener::accept(const std::function<bool(pid_t, uid_t)>& is_expected) const {
  for (int attempt = 0; attempt < SOMAXCONN; ++attempt) {
    os::Fd connection(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!connection) break;
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        !is_expected(peer.pid, peer.uid))
      continue;
    if (auto link = AgentLink::greet(std::move(connection), peer.pid)) return link;
  }
  return nullptr;
}

}  // namespace vmscope::record
