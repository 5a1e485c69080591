#include "hotspot/attach.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "hotspot/attach_listener.h"
#include "os/error.h"

namespace vmscope::hotspot {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kListenerPatience = 2s;

/// With a longer argument the JVM hangs up without a word.
constexpr size_t kMaxArgumentSize = 1024;

/// Protocol version 1, which every JDK speaks: the version, the command and three arguments.
std::string request_for(std::string_view command, const std::array<std::string_view, 3>& arguments) {
  std::string request;
  for (const std::string_view word :
       {std::string_view("1"), command, arguments[0], arguments[1], arguments[2]}) {
    if (word.size() > kMaxArgumentSize || word.find('\0') != std::string_view::npos) {
      throw Error(
          fmt::format("the agent's path and options must each be text of at most {} bytes", kMaxArgumentSize),
          "Install vmscope under a shorter path.");
    }
    request.append(word).push_back('\0');
  }
  return request;
}

std::string exchange(const os::Fd& connection, std::string_view request, size_t limit, Nanos deadline) {
  // A request is far smaller than a socket's buffer. A failure shows as an empty reply.
  send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string reply;
  size_t size = 0;
  while (size < limit) {
    if (size == reply.size()) reply.resize(std::min(limit, 2 * size + 4096));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - os::now());
    if (left <= 0ms) {
      throw Error("the JVM did not answer in time; it may be in a long pause, or busy with another tool",
                  "Try again.");
    }
    pollfd readable{.fd = connection.get(), .events = POLLIN};
    if (poll(&readable, 1, static_cast<int>(left.count())) <= 0) continue;
    const ssize_t count = read(connection.get(), reply.data() + size, reply.size() - size);
    if (count <= 0) break;
    size += count;
  }
  reply.resize(size);
  return reply;
}

/// Removes a line that holds `prefix` and a number, and returns the number.
std::optional<int> take_number_line(std::string_view& text, std::string_view prefix = {}) {
  if (!text.starts_with(prefix)) return std::nullopt;
  int value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + prefix.size(), last, value);
  if (error != std::errc() || end == last || *end != '\n') return std::nullopt;
  text = {end + 1, last};
  return value;
}

int parse_reply(std::string_view reply, const std::string& library) {
  const auto status = take_number_line(reply);
  if (!status) throw Error("the JVM hung up without an answer", "If it is still running, try again.");
  // Status 0 is no success by itself: from JDK 21 on, refusals have it too.
  if (*status == 0) {
    if (const auto result = take_number_line(reply, "return code: ")) return *result;
    if (const auto result = take_number_line(reply)) return *result;  // JDK 8
  }
  if (reply.find("EnableDynamicAgentLoading") != std::string_view::npos) {
    throw Error("the JVM runs with -XX:-EnableDynamicAgentLoading",
                "Start it with -XX:+EnableDynamicAgentLoading, or with `vmscope record -- COMMAND`.");
  }
  std::string reason(reply.substr(0, reply.find_last_not_of('\n') + 1));
  std::ranges::replace(reason, '\n', ' ');
  throw Error(fmt::format("the JVM could not load {}: {}", library,
                          reason.empty() ? fmt::format("status {}", *status) : reason),
              "The JVM's user must be able to read that file, on a file system that is not mounted noexec.");
}

std::string ask(const Jvm& jvm, const FlagReader& flag, const std::string& request,
                const ReplyLimits& limits = {}) {
  const Nanos start = os::now();
  return exchange(connect_to_listener(jvm, flag, start + kListenerPatience), request, limits.size,
                  start + limits.patience);
}

}  // namespace

int load_agent(const Jvm& jvm, const FlagReader& flag, const std::string& library,
               const std::string& options) {
  return parse_reply(ask(jvm, flag, request_for("load", {library, "true", options})), library);
}

std::string run_diagnostic_command(const Jvm& jvm, const FlagReader& flag, const std::string& command,
                                   const ReplyLimits& limits) {
  std::string reply = ask(jvm, flag, request_for("jcmd", {command}), limits);
  std::string_view output = reply;
  take_number_line(output);
  reply.erase(0, reply.size() - output.size());
  return reply;
}

}  // namespace vmscope::hotspot
