#include "record/dump_process.h"

#include <fmt/core.h>

#include "formats/thread_dump/reader.h"
#include "hotspot/attach.h"
#include "os/error.h"
#include "os/host.h"
#include "os/signals.h"
#include "os/temporary_entry.h"
#include "record/thread_dumper.h"

namespace vmscope::record {
namespace {

using namespace std::chrono_literals;

/// The JVM takes over a second for 10,000 threads.
constexpr hotspot::ReplyLimits kDumpLimits{.size = size_t{1} << 30, .patience = 60s};

class ProcessDumper {
 public:
  ProcessDumper(pid_t pid, const DumpSettings& settings) : jvm_(hotspot::find_jvm_even_if_stopped(pid)) {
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

  /// Only the JVM can find those that are not mounted. It does not stop the others for that.
  void add_virtual_threads() {
    try {
      const os::TemporaryEntry file(jvm_.process, ".json");
      const std::string reply = ask("Thread.dump_to_file -format=json " + file.path_for_viewer());
      const std::string text =
          os::read_head(jvm_.process.open_regular_file(file.path_for_viewer()), kDumpLimits.size);
      if (formats::read_thread_dumps(text, profile_) != 1)
        throw Error("the JVM answered: " + reply.substr(0, reply.find('\n')));
    } catch (const Error& error) {
      profile_.notes.push_back(
          fmt::format("Virtual threads that are not mounted are missing: {}.", error.what()));
      return;
    }
    model::ThreadDump theirs = std::move(profile_.dumps.back());
    profile_.dumps.pop_back();
    merge(theirs, profile_.dumps.back());
  }

  /// Our stack of a virtual thread may end where its frames in the heap begin. The JVM's goes on there, and
  /// leaves out hidden frames.
  model::StackId completed(model::StackId ours, model::StackId theirs) {
    const model::Frames& frames = profile_.frames;
    model::Stacks& stacks = profile_.stacks;
    const std::vector<model::FrameId> own = stacks.root_first(ours);
    if (own.size() < 2 || frames.name(own[0]) != model::marker::kContinuation) return ours;
    for (size_t i = own.size() - 1; i > 0; --i) {
      const bool is_next = theirs != model::Stacks::kEmpty &&
                           frames.name(stacks.leaf(theirs)) == frames.name(own[i]) &&
                           frames[stacks.leaf(theirs)].line == frames[own[i]].line;
      if (is_next) theirs = stacks.parent(theirs);
      if (!is_next && i == 1) return ours;
    }
    for (size_t i = 1; i < own.size(); ++i) theirs = stacks.intern(theirs, own[i]);
    return theirs;
  }

  void merge(model::ThreadDump& theirs, model::ThreadDump& ours) {
    boost::unordered_flat_map<uint64_t, size_t> places;
    for (size_t i = 0; i < ours.threads.size(); ++i) places[ours.threads[i].java_id.value_or(0)] = i;
    for (model::DumpedThread& thread : theirs.threads) {
      if (!thread.is_virtual) continue;
      // Its locks are known by hash codes there and by addresses here, and it was read at another moment.
      for (model::LockUse& use : thread.locks) use.object = 0;
      thread.carrier.reset();
      const auto place = places.find(thread.java_id.value_or(UINT64_MAX));
      if (place == places.end()) {
        ours.threads.push_back(std::move(thread));
        continue;
      }
      model::DumpedThread& known = ours.threads[place->second];
      if (known.name.empty()) known.name = thread.name;
      if (known.state != model::ThreadState::kRunning) known.stack = completed(known.stack, thread.stack);
      if (known.stack != model::Stacks::kEmpty) continue;
      known.stack = thread.stack;
      if (!known.carrier)
        std::tie(known.state, known.has_timeout) = std::tie(thread.state, thread.has_timeout);
    }
  }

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
