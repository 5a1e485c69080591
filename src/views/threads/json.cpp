#include "views/threads/json.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "views/json.h"

namespace vmscope::views {
namespace {

using analysis::AnalysedDump;
using model::DumpedThread;
using model::index;
using model::LockUse;

constexpr std::array<std::string_view, index(LockUse::kLastKind) + 1> kUses = {
    "locked", "entering", "waiting_on", "relocking", "parked_on", "owned", "eliminated", "class_init"};
constexpr std::array kLockKinds = {"monitor", "synchronizer", "class_init"};
constexpr std::array kOwners = {"thread", "none", "not_told", "unlisted", "disputed"};
constexpr std::array kLocksListed = {"none", "monitors", "all"};

std::string name_of(const DumpedThread& thread) {
  return json_string(analysis::thread_label(thread));
}

std::string name_or_null(const AnalysedDump& analysed, std::optional<uint32_t> thread) {
  return thread ? name_of(analysed.dump.threads[*thread]) : "null";
}

std::string object_keys(const LockUse& use) {
  return fmt::format(R"("object":{},"class":{})",
                     use.object != 0 ? fmt::format(R"("{:#x}")", use.object) : "null",
                     string_or_null(use.type));
}

class JsonWriter {
 public:
  JsonWriter(const analysis::DumpReport& report, const TextSink& sink)
      : report_(report), profile_(report.profile), sink_(sink), frames_(profile_.frames, frame_object) {}

  void write() {
    out_ = fmt::format(R"({{"runtime":{},"notes":)", string_or_null(profile_.origin.runtime));
    write_list(profile_.notes, "", [&](const std::string& note) { out_ += json_string(note); });
    out_ += R"(,"dumps":)";
    write_list(report_.dumps, "\n ", [&](const AnalysedDump& dump) { write_dump(dump); });
    if (report_.series) write_series(*report_.series);
    sink_(out_ + "}\n");
  }

 private:
  template <typename List, typename Write>
  void write_list(const List& list, std::string_view indent, Write write_item) {
    out_ += '[';
    bool is_first = true;
    for (const auto& item : list) {
      if (!std::exchange(is_first, false)) out_ += ',';
      out_ += indent;
      write_item(item);
      drain_if_full(out_, sink_);
    }
    out_ += ']';
  }

  void write_names(const AnalysedDump& analysed, std::span<const uint32_t> threads) {
    write_list(threads, "", [&](uint32_t thread) { out_ += name_or_null(analysed, thread); });
  }

  void write_dump(const AnalysedDump& analysed) {
    const model::ThreadDump& dump = analysed.dump;
    out_ += fmt::format(R"({{"time_s":{},"atomic":{},"locks_listed":"{}","deadlocks":)",
                        seconds_or_null(dump.time), dump.is_atomic, kLocksListed[index(dump.locks)]);
    write_list(analysed.shown_deadlocks(), "", [&](auto cycle) { write_names(analysed, cycle); });
    out_ += R"(,"threads":)";
    write_list(analysed.shown, "\n  ", [&](uint32_t thread) { write_thread(analysed, thread); });
    out_ += '}';
  }

  void write_thread(const AnalysedDump& analysed, uint32_t position) {
    const DumpedThread& thread = analysed.dump.threads[position];
    const analysis::Blocking::Thread& blocking = analysed.blocking.threads[position];
    std::string wants = "null";
    if (blocking.wants) {
      const analysis::WantedLock& lock = analysed.blocking.locks[*blocking.wants];
      wants = fmt::format(R"({{"kind":"{}",{},"owner":"{}"}})", kLockKinds[index(lock.kind)],
                          object_keys(*lock.use), kOwners[index(lock.owner)]);
    }
    out_ += fmt::format(
        R"({{"name":{},"state":{},"id":{},"tid":{},"java":{},"daemon":{},"virtual":{},"carrier":{},"pinned":{},)"
        R"("cpu_s":{},"wants":{},"blocked_by":{},"blocks":{},"locks":)",
        name_of(thread), string_or_null(state_words(thread).java), number_or_null(thread.java_id),
        number_or_null(thread.os_id), thread.is_java, thread.is_daemon, thread.is_virtual,
        name_or_null(analysed, thread.carrier), analysis::is_pinned(profile_, thread),
        seconds_or_null(thread.cpu), wants, name_or_null(analysed, analysed.blocking.blocked_by(position)),
        blocking.behind);
    write_list(thread.locks, "", [&](const LockUse& use) {
      out_ += fmt::format(R"({{"use":"{}",{},"frame":{}}})", kUses[index(use.kind)], object_keys(use),
                          use.kind == LockUse::Kind::kOwned ? "null" : std::to_string(use.frame));
    });
    out_ += R"(,"frames":[)";
    for_each_frame(profile_.stacks, thread.stack, [&](model::FrameId frame, uint32_t depth) {
      if (depth > 0) out_ += ',';
      out_ += frames_[frame];
    });
    out_ += "]}";
  }

  void write_series(const analysis::Series& series) {
    out_ += ",\n \"series\":{\"unmoved\":";
    write_names(report_.dumps.back(), series.unmoved);
    out_ += R"(,"cpu":)";
    write_list(series.cpu, "\n  ", [&](const analysis::Series::Cpu& cpu) {
      out_ += fmt::format(R"({{"name":{},"cpu_s":{}}})", name_of(*cpu.thread), seconds(cpu.used));
    });
    out_ += '}';
  }

  const analysis::DumpReport& report_;
  const model::Profile& profile_;
  const TextSink& sink_;
  FrameTexts frames_;
  std::string out_;
};

}  // namespace

std::string frame_object(const model::Frames& frames, model::FrameId id) {
  const model::Function& function = frames[frames[id].function];
  return fmt::format(R"({{"method":{},"file":{},"line":{}}})", json_string(function.name),
                     string_or_null(function.file), frames[id].line);
}

void write_threads_json(const analysis::DumpReport& report, const TextSink& sink) {
  JsonWriter(report, sink).write();
}

}  // namespace vmscope::views
