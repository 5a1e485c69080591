#include <fmt/core.h>

#include <list>
#include <set>

#include "os/command.h"
#include "os/error.h"
#include "record/agent_listener.h"
#include "record/agent_loader.h"
#include "record/session.h"

namespace vmscope::record {
namespace {

using namespace std::chrono_literals;

bool descends_from_us(pid_t pid) {
  constexpr int kDeepestTree = 1000;
  for (int depth = 0; depth < kDeepestTree && pid > 1 && pid != getpid(); ++depth) {
    pid = os::Process(pid).status().value_or(os::Status()).parent;
  }
  return pid == getpid();
}

/// A launched command, and the recordings of the JVMs that it has started.
class Launch {
 public:
  Launch(const std::vector<std::string>& words, const Settings& settings, const Observer& observer)
      : settings_(settings),
        observer_(observer),
        files_(settings.output),
        listener_(settings.use_agent ? std::make_unique<AgentListener>(os::Process(getpid())) : nullptr),
        command_(words, listener_ ? agent_variable(listener_->agent_options(settings)) : "", signals_),
        start_(os::now()) {}

  int run() {
    while (!command_.status()) {
      if (takes_new_jvms()) listener_ ? accept_agents() : search_for_jvms();
      sessions_.remove_if([&](Session& session) { return !advance(session, /*last=*/false); });
      wait();
    }
    // A daemon that lives on is let go of.
    sessions_.remove_if([&](Session& session) { return !advance(session, /*last=*/true); });
    if (seen_.empty()) observer_.note("Nothing was recorded: no HotSpot JVM was seen to start.");
    return *command_.status() == 0 && failed_ ? 1 : *command_.status();
  }

 private:
  /// The duration counts from the first JVM's start.
  bool takes_new_jvms() {
    if (os::now() >= end_) listener_.reset();
    return os::now() < end_;
  }

  void accept_agents() {
    const auto is_ours = [](pid_t pid, uid_t user) { return user == geteuid() || descends_from_us(pid); };
    while (auto agent = listener_->accept(is_ours)) {
      const pid_t pid = agent->pid();
      guarded(pid, [&] { begin({.jvm = hotspot::find_jvm(pid), .agent = std::move(agent)}); });
    }
  }

  void search_for_jvms() {
    const Nanos now = os::now();
    if (now < next_search_) return;
    std::vector<hotspot::Jvm> found;
    for (std::vector<os::Process> left = {command_.process()}; !left.empty();) {
      const os::Process process = left.back();
      left.pop_back();
      std::ranges::copy(process.children(), std::back_inserter(left));
      // Until it runs its own program, a JVM's child looks like that JVM. But it has only one thread.
      if (seen_.contains(process.pid()) || process.threads().size() < 2) continue;
      if (const auto jvm = hotspot::probe_jvm(process)) found.push_back(*jvm);
    }
    // Often at first; later for at most about a percent of a core.
    const Nanos affordable = std::max<Nanos>(20ms, 100 * (os::now() - now));
    next_search_ = now + std::clamp<Nanos>((now - start_) / 20, 1ms, affordable);
    for (const hotspot::Jvm& jvm : found) guarded(jvm.process.pid(), [&] { begin({.jvm = jvm}); });
  }

  void begin(Session::Target target) {
    target.is_starting = true;
    Settings settings = settings_;
    if (settings.duration) {
      end_ = std::min(end_, os::now() + *settings.duration);
      settings.duration = end_ - os::now();
    }
    sessions_.emplace_back(std::move(target), settings, &files_, observer_);
  }

  /// False once the session is over.
  bool advance(Session& session, bool last) {
    bool goes_on = false;
    guarded(session.pid(), [&] {
      goes_on = !last && session.step();
      if (!goes_on) session.finish();
    });
    return goes_on;
  }

  /// A recording that fails is reported; the command and the other recordings go on.
  void guarded(pid_t pid, const std::function<void()>& work) {
    seen_.insert(pid);
    try {
      work();
    } catch (const Error& error) {
      failed_ = true;
      observer_.note(
          fmt::format("The recording of JVM {} has failed: {}. {}", pid, error.what(), error.remedy()));
    }
  }

  void wait() {
    std::vector<int> fds;
    Nanos deadline = !settings_.use_agent && takes_new_jvms() ? next_search_ : os::now() + 1s;
    if (listener_) fds.push_back(listener_->wake_fd());
    for (const Session& session : sessions_) {
      session.add_wake_fds(fds);
      deadline = std::min(deadline, session.next_step());
    }
    if (!signals_.wait(fds, deadline)) return;
    while (const auto signal = signals_.take()) {
      const bool about_us =
          signal->ssi_signo == SIGCHLD || signal->ssi_signo == SIGPIPE || signal->ssi_signo == SIGXFSZ;
      if (!about_us) command_.forward(*signal);
    }
  }

  const Settings& settings_;
  const Observer& observer_;
  const os::Signals signals_{SIGCHLD, SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
  RecordingFiles files_;
  std::unique_ptr<AgentListener> listener_;
  os::Command command_;
  std::list<Session> sessions_;
  std::set<pid_t> seen_;
  Nanos start_;
  Nanos end_ = Nanos::max();
  Nanos next_search_{};
  bool failed_ = false;
};

}  // namespace

int record_command(const std::vector<std::string>& command, const Settings& settings,
                   const Observer& observer) {
  return Launch(command, settings, observer).run();
}

}  // namespace vmscope::record
