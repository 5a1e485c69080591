#include "views/threads/wording.h"

#include <fmt/chrono.h>

#include "model/jstack_words.h"
#include "views/text.h"

namespace vmscope::views {

std::string frame_text(const model::Frames& frames, model::FrameId id) {
  const model::Frame& frame = frames[id];
  const model::Function& function = frames[frame.function];
  std::string place(function.file.empty() ? model::jstack::kUnknownSource : function.file);
  if (frame.line != 0) place += fmt::format(":{}", frame.line);
  if (frame.kind == model::FrameKind::kNativeMethod) place = model::jstack::kNativeMethod;
  return printable(fmt::format("{}({})", function.name, place));
}

StateWords state_words(const model::DumpedThread& thread) {
  const std::string_view waiting = thread.has_timeout ? "TIMED_WAITING" : "WAITING";
  switch (thread.state) {
    using enum model::ThreadState;
    case kRunning:
      return {"RUNNABLE", "", "runnable", "running"};
    case kNative:
      return {"RUNNABLE", "", "runnable", "in native code"};
    case kBlocked:
      return {"BLOCKED", " (on object monitor)", "waiting for monitor entry", "blocked"};
    case kWaiting:
      return {waiting, " (on object monitor)", "in Object.wait()", "in Object.wait"};
    case kParked:
      return {waiting, " (parking)", "waiting on condition", "parked"};
    case kSleeping:
      return {"TIMED_WAITING", " (sleeping)", "waiting on condition", "sleeping"};
    case kUnknown:
      break;
  }
  return {"", "", "runnable", thread.is_java ? "of unknown state" : "of the JVM itself"};
}

std::string dump_date(const model::Profile& profile, const model::ThreadDump& dump) {
  if (!dump.time || profile.origin.start == Nanos()) return {};
  const auto since_epoch = std::chrono::floor<std::chrono::seconds>(profile.origin.start + *dump.time);
  return fmt::format("{:%F %T}", fmt::localtime(since_epoch.count()));
}

}  // namespace vmscope::views
