#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/missing_event.h"
#include "cli/output.h"
#include "cli/source.h"
#include "views/event_list.h"

namespace vmscope::cli {
namespace {

struct EventsOptions {
  SourceOptions source;
  std::vector<std::string> events;
  bool json = false;
};

analysis::EventChoice choose_events(const model::ThreadActivity& activity,
                                    const std::vector<std::string>& names) {
  const auto choose = [&](std::string_view event, bool is_recorded) {
    const bool is_named = std::ranges::count(names, event) != 0;
    if (is_named && !is_recorded) throw missing_event(event);
    return is_named || names.empty();
  };
  return {.cpu = choose("cpu", true),
          .wall = choose("wall", activity.wall_interval.has_value()),
          .lock = choose("lock", activity.lock_interval.has_value()),
          .thread = choose("thread", activity.has_thread_events)};
}

int run_events(const EventsOptions& options) {
  const model::Profile profile = Source(options.source).load();
  const auto events = analysis::list_events(profile, choose_events(profile.activity, options.events));
  for (const std::string& note : profile.notes) tell("Note: " + note);
  Output output("-", "");
  const auto write = options.json ? views::write_event_json : views::write_event_lines;
  write(profile, events, [&](std::string_view chunk) { output.write(chunk); });
  output.finish();
  return 0;
}

}  // namespace

Command add_events(CLI::App& app) {
  const auto options = std::make_shared<EventsOptions>();
  CLI::App* command = app.add_subcommand("events", "List the events one by one");
  add_source(*command, options->source);
  command->add_option("-e,--event", options->events, "What to list (default: all that were recorded)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"cpu", "wall", "lock", "thread"}))
      ->type_name("EVENT,...");
  command->add_flag("--json", options->json, "Print JSON Lines");
  return {command, [options] { return run_events(*options); }};
}

}  // namespace vmscope::cli
