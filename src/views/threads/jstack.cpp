#include "views/threads/jstack.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "model/jstack_words.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::AnalysedDump;
using analysis::WantedLock;
using model::DumpedThread;
using model::LockUse;
using Locks = model::ThreadDump::Locks;
namespace jstack = model::jstack;

std::string frame_line(const model::Frames& frames, model::FrameId frame) {
  return "\tat " + frame_text(frames, frame) + '\n';
}

bool is_owned(const LockUse& use) {
  return use.kind == LockUse::Kind::kOwned;
}

bool owns_any(const DumpedThread& thread) {
  return std::ranges::any_of(thread.locks, is_owned);
}

class JstackWriter {
 public:
  JstackWriter(const model::Profile& profile, const TextSink& sink)
      : profile_(profile), sink_(sink), frame_lines_(profile.frames, frame_line) {}

  void write(const AnalysedDump& analysed) {
    const model::ThreadDump& dump = analysed.dump;
    if (const std::string date = dump_date(profile_, dump); !date.empty()) print("{}\n", date);
    const std::string& runtime = profile_.origin.runtime;
    print("{}{}:\n\n", jstack::kTitle, runtime.empty() ? "Java VM" : printable(runtime));
    if (!dump.is_atomic) print("{}\n\n", jstack::kNotAtomic);
    if (dump.locks == Locks::kNone) print("{}\n\n", jstack::kNoLocks);
    if (dump.locks == Locks::kMonitors && std::ranges::any_of(dump.threads, owns_any))
      print("{}\n\n", jstack::kFewOwners);

    boost::unordered_flat_map<uint32_t, uint64_t> carried_ids;
    for (const uint32_t i : analysed.shown) {
      const DumpedThread& thread = dump.threads[i];
      if (thread.carrier && thread.java_id) carried_ids[*thread.carrier] = *thread.java_id;
    }
    for (const uint32_t i : analysed.shown) {
      const DumpedThread& thread = dump.threads[i];
      write_header(thread, i + 1);
      if (carried_ids.contains(i)) print("   {}{}\n", jstack::kCarrying, carried_ids[i]);
      write_stack(thread);
      out_ += '\n';
      if (owns_any(thread) || (thread.is_java && dump.locks == Locks::kAll)) write_synchronizers(thread);
    }
    // Analysers take this line for the end of the threads.
    print("{}erences: not counted\n\n", jstack::kEnd);

    const auto deadlocks = analysed.shown_deadlocks();
    for (const auto cycle : deadlocks) write_deadlock(analysed, cycle);
    if (!deadlocks.empty())
      print("Found {} deadlock{}.\n\n", deadlocks.size(), deadlocks.size() > 1 ? "s" : "");
    sink_(out_);
    out_.clear();
  }

 private:
  template <typename... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    out_ += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  void write_header(const DumpedThread& thread, uint32_t serial) {
    print("\"{}\"", printable(thread.name));
    if (thread.java_id) print(" #{}", *thread.java_id);
    if (thread.is_virtual) out_ += " virtual";
    if (thread.is_daemon) out_ += " daemon";
    if (thread.priority) print(" prio={}", *thread.priority);
    if (thread.cpu) {
      const int64_t hundredths = *thread.cpu / std::chrono::microseconds(10);
      print(" cpu={}.{:02}ms", hundredths / 100, hundredths % 100);
    }
    const StateWords state = state_words(thread);
    print(" tid={:#018x} nid={:#x} {} {}\n", serial, thread.os_id.value_or(0), state.status,
          thread.is_java ? " [0x0000000000000000]" : "");
    if (!state.java.empty()) print("   {}{}{}\n", jstack::kState, state.java, state.detail);
  }

  void write_stack(const DumpedThread& thread) {
    auto use = thread.locks.begin();
    const auto write_locks_up_to = [&](uint32_t depth) {
      for (; use != thread.locks.end() && (is_owned(*use) || use->frame <= depth); ++use) {
        if (!is_owned(*use)) write_lock(*use);
      }
    };
    for_each_frame(profile_.stacks, thread.stack, [&](model::FrameId frame, uint32_t depth) {
      out_ += frame_lines_[frame];
      write_locks_up_to(depth);
    });
    write_locks_up_to(UINT32_MAX);
    drain_if_full(out_, sink_);
  }

  void write_lock(const LockUse& use) {
    out_.append("\t- ").append(jstack::kLockWords[model::index(use.kind)]);
    if (use.kind == LockUse::Kind::kClassInit) return print("{}\n", printable(use.type));
    if (use.object != 0) {
      print("<{:#018x}>", use.object);
    } else {
      out_ += use.kind == LockUse::Kind::kEliminated ? "<owner is scalar replaced>"
                                                     : "<no object reference available>";
    }
    if (!use.type.empty()) print(" (a {})", printable(use.type));
    out_ += '\n';
  }

  void write_synchronizers(const DumpedThread& thread) {
    out_.append("   ").append(jstack::kSynchronizers).append("\n");
    for (const LockUse& use : thread.locks) {
      if (is_owned(use)) write_lock(use);
    }
    out_ += owns_any(thread) ? "\n" : "\t- None\n\n";
  }

  void write_deadlock(const AnalysedDump& analysed, std::span<const uint32_t> cycle) {
    const std::vector<DumpedThread>& threads = analysed.dump.threads;
    out_ += "\nFound one Java-level deadlock:\n=============================\n";
    for (const uint32_t member : cycle) {
      const WantedLock& lock = analysed.blocking.locks[*analysed.blocking.threads[member].wants];
      const std::string type = printable(lock.use->type);
      print("\"{}\":\n  ", printable(threads[member].name));
      if (lock.kind == WantedLock::Kind::kMonitor) {
        print("{0}{1:#018x} (object {1:#018x}, a {2})", jstack::kWantsMonitor, lock.use->object, type);
      } else if (lock.kind == WantedLock::Kind::kSynchronizer) {
        print("{}{:#018x}, (a {})", jstack::kWantsSynchronizer, lock.use->object, type);
      } else {
        print("{}{}", jstack::kLockWords[model::index(lock.use->kind)], type);
      }
      print(",\n  {}{}\"\n", jstack::kHeldBy, printable(threads[*lock.holder].name));
    }
    out_ += "\nJava stack information for the threads listed above:\n";
    out_ += "===================================================\n";
    for (const uint32_t member : cycle) {
      print("\"{}\":\n", printable(threads[member].name));
      write_stack(threads[member]);
    }
    out_ += '\n';
  }

  const model::Profile& profile_;
  const TextSink& sink_;
  FrameTexts frame_lines_;
  std::string out_;
};

}  // namespace

void write_jstack(const analysis::DumpReport& report, const TextSink& sink) {
  JstackWriter writer(report.profile, sink);
  for (const AnalysedDump& dump : report.dumps) writer.write(dump);
}

}  // namespace vmscope::views
