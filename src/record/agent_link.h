#pragma once

#include <memory>

#include "os/shared_memory.h"
#include "record/batch.h"
#include "wire/ring.h"

namespace vmscope::record {

/// The recorder's end of the connection to one agent. Destroying it switches the agent off.
/// The target may write anything to the socket and the ring.
class AgentLink {
 public:
  /// Takes the agent's Hello from a new connection. Null if none comes soon, or its ring is not safe to map.
  static std::unique_ptr<AgentLink> greet(os::Fd socket, pid_t pid);

  pid_t pid() const { return pid_; }
  const wire::Message& hello() const { return hello_; }
  os::Fd take_mem_file() { return std::move(mem_file_); }
  int wake_fd() const { return socket_.get(); }

  /// Whether `read` should not be put off: the agent has sent a message, or has sampled a new thread, whose
  /// name can be read only while it lives.
  bool has_news() const;
  /// Appends what is in the ring. False if nothing more will come: the JVM is ending or the agent has
  /// stopped.
  bool read(Batch& batch);
  void release() { ring_.release(); }

  void arm_timer(uint32_t tid) const;
  void arm_all_timers() const { arm_timer(0); }

  /// `path` is that of a log that the JVM is about to start, as the JVM sees it.
  void end_log_with_recording(std::string_view path) const;

  /// Whether the JVM has begun to exit. It then waits only briefly for us.
  bool is_exiting() const { return is_exiting_; }
  bool follows_code() const { return ring_.header().follows_code != 0; }
  uint64_t lost_samples() const;
  Nanos handler_time() const { return handler_time_; }
  /// Sentences on what kept the agent from sampling.
  std::vector<std::string> troubles() const;

 private:
  AgentLink(os::Fd socket, pid_t pid, const wire::Message& hello, os::SharedMemory memory, os::Fd mem_file);

  bool read_messages();
  bool take(const wire::RingReader::Record& record, Batch& batch);

  os::Fd socket_;
  pid_t pid_;
  wire::Message hello_;
  os::SharedMemory memory_;
  os::Fd mem_file_;
  wire::RingReader ring_;
  bool is_exiting_ = false;
  uint64_t malformed_ = 0;
  uint64_t threads_seen_ = 0;
  Nanos handler_time_{};
};

}  // namespace vmscope::record
