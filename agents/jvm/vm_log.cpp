#include "vm_log.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>

#include "wire/protocol.h"

namespace vmscope::agent::vm_log {
namespace {

char log_path[wire::kLongestMessageText + 1];

/// Through the JVM's attach socket, as jcmd would. That needs no thread of the JVM's.
void switch_off() {
  constexpr int kReplyWaitMs = 2000;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", getpid());
  char request[sizeof log_path + 64];
  const int size = std::snprintf(request, sizeof request, "1%cjcmd%cVM.log output=%s what=all=off%c%c%c", 0,
                                 0, log_path, 0, 0, 0);
  pollfd listener{.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), .events = POLLIN};
  if (connect(listener.fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      send(listener.fd, request, size, MSG_NOSIGNAL) == size) {
    poll(&listener, 1, kReplyWaitMs);
  }
  close(listener.fd);
}

}  // namespace

void end_with_recording(std::string_view path) {
  if (path.starts_with("/tmp/.vmscope-"))
    std::snprintf(log_path, sizeof log_path, "%.*s", static_cast<int>(path.size()), path.data());
}

void end(bool jvm_is_exiting) {
  if (log_path[0] == '\0') return;
  if (!jvm_is_exiting) switch_off();
  char rotated[sizeof log_path + 2];
  std::snprintf(rotated, sizeof rotated, "%s.0", log_path);
  unlink(log_path);
  unlink(rotated);
  log_path[0] = '\0';
}

}  // namespace vmscope::agent::vm_log
