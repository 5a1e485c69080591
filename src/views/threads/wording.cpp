#include "views/threads/wording.h"

#include <fmt/chrono.h>

#include <array>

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

std::string place_text(const model::Frames& frames, model::FunctionId function, uint32_t line,
                       std::optional<model::FunctionId> callee) {
  std::string text = frames[function].name;
  if (line != 0) text += fmt::format(":{}", line);
  if (callee) text += " in " + frames[*callee].name;
  return printable(text);
}

std::string lock_name(std::string_view type, bool is_monitor) {
  if (type.empty()) return is_monitor ? "monitor" : "lock";
  if (is_monitor) return "monitor " + printable(type);
  if (type.starts_with("java.util.concurrent.")) {
    type.remove_prefix(type.rfind('.') + 1);
    if (type.ends_with("Sync")) type = type.substr(0, type.find('$'));
  }
  return printable(type);
}

std::string_view state_name(model::ThreadState state) {
  constexpr std::array kNames{"unknown", "running", "native", "blocked", "waiting", "parked", "sleeping"};
  static_assert(kNames.size() == model::index(model::kLastThreadState) + 1);
  return kNames.at(model::index(state));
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
