#include "views/event_list.h"

#include <fmt/core.h>

#include "analysis/place.h"
#include "views/json.h"
#include "views/text.h"
#include "views/threads/json.h"

namespace vmscope::views {
namespace {

using analysis::ListedEvent;

std::string event_place(const model::Profile& profile, model::StackId stack) {
  if (stack == model::Stacks::kEmpty) return "an unknown place";
  const analysis::StackPlace place = analysis::stack_place(profile, stack);
  const model::Frame& frame = profile.frames[place.frame.value_or(profile.stacks.leaf(stack))];
  return place_text(profile.frames, frame.function, frame.line, place.callee);
}

std::string event_details(const model::Profile& profile, const ListedEvent& event) {
  std::string text;
  if (event.thread_name != nullptr) text += " named " + printable(*event.thread_name);
  if (event.state) text += fmt::format(" {}", state_name(*event.state));
  if (event.duration) text += " " + format_duration(*event.duration);
  if (event.wait != nullptr)
    text += " for " + lock_name(profile.frames[event.wait->lock].name, event.wait->is_monitor);
  if (event.stack) text += " at " + event_place(profile, *event.stack);
  if (event.wait != nullptr && event.wait->holder) {
    text += fmt::format(", held by [{}] at {}", printable(profile.threads[*event.wait->holder].name),
                        event_place(profile, event.wait->holder_stack));
  }
  return text;
}

class EventJson {
 public:
  explicit EventJson(const model::Profile& profile)
      : profile_(profile), frames_(profile.frames, frame_object) {}

  std::string line(const ListedEvent& event) {
    const model::Thread& thread = profile_.threads[event.thread];
    std::string text = fmt::format(R"({{"time_s":{},"thread":{},"tid":{},"event":"{}")", seconds(event.time),
                                   json_string(thread.name), thread.os_id, event.name);
    if (event.thread_name != nullptr) text += R"(,"name":)" + json_string(*event.thread_name);
    if (event.duration) text += fmt::format(R"(,"duration_s":{})", seconds(*event.duration));
    if (event.state) text += fmt::format(R"(,"state":"{}")", state_name(*event.state));
    if (event.stack && event.stack != model::Stacks::kEmpty) {
      const model::FrameId top = profile_.stacks.leaf(*event.stack);
      text += R"(,"method":)" + json_string(profile_.frames.name(top));
      if (profile_.frames[top].line != 0) text += fmt::format(R"(,"line":{})", profile_.frames[top].line);
    }
    if (event.stack) text += R"(,"stack":)" + stack(*event.stack);
    if (const model::LockWait* wait = event.wait) {
      text += fmt::format(R"(,"class":{},"monitor":{},"holder":{},"holder_stack":{})",
                          json_string(profile_.frames[wait->lock].name), wait->is_monitor,
                          wait->holder ? json_string(profile_.threads[*wait->holder].name) : "null",
                          stack(wait->holder_stack));
    }
    return text + "}\n";
  }

 private:
  std::string stack(model::StackId id) {
    std::string text = "[";
    for_each_frame(profile_.stacks, id, [&](model::FrameId frame, uint32_t depth) {
      text.append(depth > 0 ? "," : "").append(frames_[frame]);
    });
    return text + ']';
  }

  const model::Profile& profile_;
  FrameTexts frames_;
};

}  // namespace

void write_event_lines(const model::Profile& profile, std::span<const ListedEvent> events,
                       const TextSink& sink) {
  std::string text;
  for (const ListedEvent& event : events) {
    text += fmt::format("{:11.6f}  {:<13}  [{}]{}\n", seconds(event.time), event.name,
                        printable(profile.threads[event.thread].name), event_details(profile, event));
    drain_if_full(text, sink);
  }
  sink(text);
}

void write_event_json(const model::Profile& profile, std::span<const ListedEvent> events,
                      const TextSink& sink) {
  EventJson writer(profile);
  std::string text;
  for (const ListedEvent& event : events) {
    text += writer.line(event);
    drain_if_full(text, sink);
  }
  sink(text);
}

}  // namespace vmscope::views
