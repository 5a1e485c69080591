#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "os/process.h"

namespace vmscope::hotspot {

/// The two files of HotSpot's attach mechanism, in the JVM's own /tmp: the listener's socket, and the trigger
/// that makes SIGQUIT start the listener instead of printing a thread dump.
///
/// Both are handled as the JVM's user. JDK 8 accepts no other, and no link that this user plants gains
/// anything. Every member throws Error if something other than the JVM or an attacher has been at work.
class AttachFiles {
 public:
  AttachFiles(const os::Process& process, const os::Status& status);

  /// A non-blocking connection to this very JVM, or nothing if there is no socket that accepts one now.
  os::Fd connect() const;
  /// Whether the JVM has a listening socket, be its file there or not.
  bool has_listener() const;
  bool has_socket_file() const;

  /// Creates the trigger, unless some attacher has one out for this JVM. Only who creates it may signal, and
  /// only once: a signal that arrives after the one that starts the listener prints a thread dump.
  bool claim_trigger() const;
  void remove_trigger() const;

  std::string socket_path() const { return "/tmp/" + socket_name_; }
  std::string trigger_path() const { return "/tmp/" + trigger_name_; }

 private:
  std::optional<struct stat> find_trigger(const os::Fd& folder, const std::string& place) const;
  void remove_stale_trigger(Nanos jvm_age) const;

  os::Process process_;
  os::Status status_;
  os::Fd tmp_;
  std::string socket_name_;
  std::string trigger_name_;
};

}  // namespace vmscope::hotspot
