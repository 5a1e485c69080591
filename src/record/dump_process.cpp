#include "record/dump_process.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "analysis/blocking.h"
#include "formats/thread_dump/reader.h"
#include "hotspot/attach.h"
#include "os/error.h"
#include "os/host.h"
#include "os/signals.h"
#include "os/temporary_entry.h"
#include "record/thread_dumper.h"
#include "record/unmounted_threads.h"

namespace vmscope::record {
namespace {

using namespace std::chrono_literals;

/// The JVM takes over a second for 10,000 threads.
constexpr hotspot::ReplyLimits kDumpLimits{.size = size_t{1} << 30, .patience = 20s};

class ProcessDumper {
 public:
  ProcessDumper(pid_t pid, const DumpSettings& settings)
      : always_asks_(settings.always_asks_for_virtual_threads), jvm_(hotspot::find_jvm_even_if_stopped(pid)) {
    profile_.origin = {.pid = static_cast<uint32_t>(pid),
                       .host = os::host_name(),
                       .program = jvm_.program,
                       .start = std::chrono::system_clock::now().time_since_epoch()};
    try {
      vm_.emplace(jvm_);
      profile_.origin.runtime = "HotSpot " + vm_->release();
      if (settings.at_safepoint) return;
      unwinder_.emplace(*vm_, profile_.frames, profile_.stacks);
      dumper_.emplace(*vm_, *unwinder_, profile_,
                      hotspot::ThreadReader::Options{settings.native_frames, /*may_hold=*/true});
    } catch (const Error& error) {
      if (!settings.at_safepoint)
        profile_.notes.push_back(fmt::format("The JVM was asked for its own dump, which pauses it: {}. {}",
                                             error.what(), error.remedy()));
    }
  }

  /// False if the JVM has ended.
  bool add_dump(Nanos time) {
    if (dumper_) {
      model::ThreadDump dump = dumper_->take();
      if (vm_->memory().gone()) return false;
      profile_.dumps.push_back(std::move(dump));
    } else if (const std::string reply = ask("Thread.print -l");
               formats::read_thread_dumps(reply, profile_) != 1) {
      throw Error(fmt::format("the JVM gave no thread dump: {}", reply.substr(0, reply.find('\n'))),
                  "If it is still running, try again.");
    }
    profile_.dumps.back().time = profile_.totals.duration = time;
    if (uses_virtual_threads()) add_virtual_threads();
    return true;
  }

  model::Profile& profile() { return profile_; }

 private:
  std::string ask(const std::string& command) const {
    hotspot::require_running(jvm_.process);
    const auto flag = [&](std::string_view name) { return vm_ ? vm_->flag(name) : std::nullopt; };
    return hotspot::run_diagnostic_command(jvm_, flag, command, kDumpLimits);
  }

  /// The JDK starts a helper for them with the first one, and it never ends.
  bool uses_virtual_threads() const {
    return std::ranges::any_of(profile_.dumps.back().threads, [](const model::DumpedThread& thread) {
      return thread.is_virtual || thread.name == "VirtualThread-unparker" ||
             thread.name == "VirtualThread-unblocker";
    });
  }

  model::ThreadDump ask_for_all_threads() {
    const os::TemporaryEntry entry(jvm_.process, ".json");
    // Made here, so that no other user can read it.
    const os::Fd file(open(entry.path_for_us().c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file || fchown(file.get(), hotspot::require_running(jvm_.process).uid, -1) != 0)
      throw Error("cannot create a file in the JVM's /tmp: " + errno_text());
    const std::string reply = ask("Thread.dump_to_file -overwrite -format=json " + entry.path_for_viewer());
    if (formats::read_thread_dumps(os::read_head(file, kDumpLimits.size), profile_) != 1)
      throw Error(reply.empty() ? "the JVM gave no answer, and may have ended"
                                : "the JVM answered: " + reply.substr(0, reply.find('\n')));
    model::ThreadDump dump = std::move(profile_.dumps.back());
    profile_.dumps.pop_back();
    return dump;
  }

  void add_virtual_threads() {
    try {
      const auto objection = always_asks_ ? std::nullopt
                             : vm_        ? reason_not_to_ask(*vm_)
                                          : "its memory cannot be read";
      if (objection)
        throw Error("the JVM would have to list them, and " + *objection, "--virtual asks it anyway.");
      model::ThreadDump theirs = ask_for_all_threads();
      const auto merged = [&] {
        model::ThreadDump dump = profile_.dumps.back();
        add_unmounted_threads(theirs, dump, profile_);
        return dump;
      };
      const auto deadlocks = [&](const model::ThreadDump& dump) {
        return analysis::find_blocking(profile_, dump).deadlocks.size();
      };
      model::ThreadDump dump = merged();
      if (deadlocks(dump) > deadlocks(profile_.dumps.back())) {
        keep_only_steady_locks(theirs, ask_for_all_threads());
        dump = merged();
      }
      profile_.dumps.back() = std::move(dump);
    } catch (const Error& error) {
      note(fmt::format("Virtual threads that are not mounted are missing: {}. {}", error.what(),
                       error.remedy()));
    }
    const auto waits_unseen = [](const model::DumpedThread& thread) {
      return thread.is_virtual && !thread.carrier &&
             std::ranges::any_of(thread.locks, [](const model::LockUse& use) {
               return use.kind == model::LockUse::Kind::kOwned ||
                      (use.object == 0 && use.type.find("Lock$") != std::string::npos);
             });
    };
    if (std::ranges::any_of(profile_.dumps.back().threads, waits_unseen))
      note(
          "A deadlock in which a virtual thread that is not mounted waits for a java.util.concurrent lock "
          "cannot be seen.");
  }

  void note(const std::string& sentence) {
    if (std::ranges::count(profile_.notes, sentence) == 0) profile_.notes.push_back(sentence);
  }

  bool always_asks_;
  hotspot::Jvm jvm_;
  model::Profile profile_;
  std::optional<hotspot::Vm> vm_;
  std::optional<hotspot::Unwinder> unwinder_;
  std::optional<ThreadDumper> dumper_;
};

}  // namespace

model::Profile dump_process(pid_t pid, const DumpSettings& settings) {
  const os::Signals signals{SIGINT, SIGTERM, SIGHUP};
  ProcessDumper dumper(pid, settings);
  const Nanos start = os::now();
  for (uint32_t taken = 0; taken < settings.count; ++taken) {
    if (taken > 0 && signals.wait({}, start + taken * settings.period) && signals.take()) break;
    if (dumper.add_dump(taken == 0 ? 0ns : os::now() - start)) continue;
    if (taken == 0) throw Error(fmt::format("process {} has ended", pid));
    dumper.profile().notes.emplace_back("The JVM ended before the last dump.");
    break;
  }
  return std::move(dumper.profile());
}

}  // namespace vmscope::record
