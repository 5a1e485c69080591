#include "hotspot/attach_listener.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "hotspot/attach_files.h"
#include "hotspot/perf_data.h"
#include "os/error.h"

namespace vmscope::hotspot {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kStartPoll = 2ms;
constexpr Nanos kListenerPoll = 200us;
/// How long a new listener may take to give its socket the final name.
constexpr Nanos kRenamePatience = 300ms;
/// The JVM creates the threads that tell of its start before the application creates any.
constexpr size_t kMaxStartupThreads = 1024;
constexpr const char* kStartListener = "Start the JVM with -XX:+StartAttachListener.";

/// The last thread that HotSpot creates while it starts is the Notification Thread or, before JDK 14, the
/// VM Periodic Task Thread. Later JDKs create the latter early, before the Service Thread.
bool has_last_startup_thread(const os::Process& process) {
  std::vector<pid_t> threads = process.threads();  // In order of creation.
  threads.resize(std::min(threads.size(), kMaxStartupThreads));
  bool after_service_thread = false;
  for (const pid_t tid : threads) {
    const auto name = process.thread_name(tid);
    if (name == "Notification Th" || (after_service_thread && name == "VM Periodic Tas")) return true;
    after_service_thread = after_service_thread || name == "Service Thread";
  }
  return false;
}

/// Waits until the JVM has started, and returns its counters. Before that, SIGQUIT may kill it or be lost,
/// and even a listener that answers cannot load an agent yet.
PerfData await_start(const Jvm& jvm, Nanos deadline) {
  for (;; std::this_thread::sleep_for(kStartPoll)) {
    const auto mappings = jvm.process.mappings().value_or(std::vector<os::Mapping>());
    require_running(jvm.process);
    if (std::ranges::none_of(mappings, [&](const os::Mapping& mapping) {
          return mapping.start == jvm.libjvm.start && mapping.inode == jvm.libjvm.inode;
        })) {
      throw Error(fmt::format("process {} no longer runs the JVM", jvm.process.pid()),
                  "Look up its pid again.");
    }
    PerfData counters = PerfData::read(jvm.process, mappings);
    // Not vmInitDoneTime, which is set before the JVM handles signals or has a module system.
    const auto end_of_start = counters.number("sun.rt.createVmEndTime");
    if (end_of_start ? *end_of_start != 0 : has_last_startup_thread(jvm.process)) return counters;
    if (os::now() > deadline) {
      throw Error("the JVM is still starting",
                  "Try again once it has started, or start it with `vmscope record -- COMMAND`.");
    }
  }
}

/// Throws unless SIGQUIT with a trigger is sure to start the listener, in a started JVM that has none.
void require_safe_to_signal(const Jvm& jvm, const FlagReader& flag, const PerfData& counters) {
  const std::string capabilities = counters.text("sun.rt.jvmCapabilities").value_or("");
  auto disabled = flag("DisableAttachMechanism");
  if (!disabled && !capabilities.empty()) disabled = capabilities.front() != '1';
  if (!disabled) {
    throw Error(
        "cannot tell whether the JVM allows attaching, since it has no performance counters and its "
        "memory cannot be read",
        "Run vmscope as root, or start the JVM with -XX:+StartAttachListener.");
  }
  if (*disabled) {
    throw Error("the JVM runs with -XX:+DisableAttachMechanism",
                "Start it without that flag, or with `vmscope record -- COMMAND`.");
  }
  // Where that flag cannot be read, it is off all the same: under -Xrs this JVM would have a listener.
  const auto status = jvm.process.status();
  if (flag("ReduceSignalUsage") == true || !status || !status->catches(SIGQUIT)) {
    throw Error("the JVM has no attach listener, and does not handle the signal that would start one",
                kStartListener);
  }
}

/// Signals the process that had a pid when this was made. Before Linux 5.3, whichever has the pid now.
class Signaller {
 public:
  explicit Signaller(pid_t pid) : pid_(pid), pidfd_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}

  bool send(int signal) const {
    return (pidfd_ ? syscall(SYS_pidfd_send_signal, pidfd_.get(), signal, nullptr, 0) : kill(pid_, signal)) ==
           0;
  }

 private:
  pid_t pid_;
  os::Fd pidfd_;
};

os::Fd await_socket(const Jvm& jvm, const AttachFiles& files, Nanos deadline) {
  for (;; std::this_thread::sleep_for(kListenerPoll)) {
    if (os::Fd connection = files.connect()) {
      files.remove_trigger();
      return connection;
    }
    if (os::now() > deadline) return {};
    require_running(jvm.process);
  }
}

}  // namespace

os::Fd connect_to_listener(const Jvm& jvm, const FlagReader& flag, Nanos deadline) {
  const Signaller signaller(jvm.process.pid());  // Before every check, so that all are about this process.
  const PerfData counters = await_start(jvm, deadline);
  const AttachFiles files(jvm.process, require_running(jvm.process));
  if (os::Fd connection = await_socket(jvm, files, Nanos::zero())) return connection;

  if (!files.has_listener()) {
    require_safe_to_signal(jvm, flag, counters);
    // Another attacher may have come and gone since we looked.
    if (files.claim_trigger() && !files.has_listener() && !signaller.send(SIGQUIT)) {
      const std::string cause = "cannot signal the JVM: " + errno_text();
      files.remove_trigger();
      throw Error(cause, kStartListener);
    }
    if (os::Fd connection = await_socket(jvm, files, deadline)) return connection;
    // The trigger stays: the signal may still be waiting for the end of a pause.
    throw Error(
        "the JVM did not start its attach listener in time; it may be in a long pause, or frozen",
        fmt::format("Try again. If the JVM does run and this stays, delete {}.", files.trigger_path()));
  }

  if (os::Fd connection = await_socket(jvm, files, std::min(deadline, os::now() + kRenamePatience))) {
    return connection;
  }
  if (files.has_socket_file())
    throw Error("the JVM's attach listener is busy with other tools", "Try again.");
  throw Error(
      fmt::format("the JVM's attach socket {} was deleted", files.socket_path()),
      "`jcmd PID VM.version` brings it back, except on JDK 8, which needs a restart. Keep cleaners of /tmp "
      "away from .java_pid files.");
}

}  // namespace vmscope::hotspot
