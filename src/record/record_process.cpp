#include <fmt/core.h>

#include "os/error.h"
#include "os/signals.h"
#include "record/agent_loader.h"
#include "record/session.h"

namespace vmscope::record {
namespace {

/// With the agent if it may be used and can be loaded, otherwise with perf events alone.
std::unique_ptr<Session> start_session(pid_t pid, const Settings& settings, RecordingFiles* files,
                                       const Observer& observer) {
  Session::Target target{.jvm = hotspot::find_jvm(pid)};
  // Where ptrace rules bar us, the agent will open the memory for us.
  if (!settings.use_agent || os::RemoteMemory(pid).permitted())
    target.vm = std::make_unique<hotspot::Vm>(target.jvm);
  std::optional<Error> no_agent;
  try {
    if (settings.use_agent) target.agent = attach_agent(target.jvm, target.vm.get(), settings);
  } catch (const Error& error) {
    hotspot::require_running(target.jvm.process);
    no_agent = error;
    target.notes.push_back(fmt::format("Recording with --no-agent: {}. {}", error.what(), error.remedy()));
  }
  try {
    return std::make_unique<Session>(std::move(target), settings, files, observer);
  } catch (const Error& error) {
    if (!no_agent) throw;
    throw Error(fmt::format("{}; and without the agent, {}", no_agent->what(), error.what()),
                fmt::format("{} Or, without the agent: {}", no_agent->remedy(), error.remedy()));
  }
}

model::Profile run(pid_t pid, const Settings& settings, RecordingFiles* files, const Observer& observer) {
  // Held from before the attach, so that Ctrl-C leaves nothing in the JVM's /tmp.
  const os::Signals signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
  const std::unique_ptr<Session> session = start_session(pid, settings, files, observer);
  std::vector<int> fds;
  session->add_wake_fds(fds);
  const auto asked_to_stop = [&] {
    const auto signal = signals.wait(fds, session->next_step()) ? signals.take() : std::nullopt;
    return signal && signal->ssi_signo != SIGPIPE;
  };
  while (session->step() && !asked_to_stop()) {
  }
  return session->finish();
}

}  // namespace

void record_process(pid_t pid, const Settings& settings, const Observer& observer) {
  RecordingFiles files(settings.output);
  run(pid, settings, &files, observer);
}

model::Profile profile_process(pid_t pid, const Settings& settings, const Observer& observer) {
  return run(pid, settings, nullptr, observer);
}

}  // namespace vmscope::record
