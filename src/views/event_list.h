#pragma once

#include <span>

#include "analysis/event_list.h"
#include "views/threads/wording.h"

namespace vmscope::views {

/// One line for each event.
void write_event_lines(const model::Profile& profile, std::span<const analysis::ListedEvent> events,
                       const TextSink& sink);

/// JSON Lines. The keys are listed in docs/reports.md, and are a contract.
void write_event_json(const model::Profile& profile, std::span<const analysis::ListedEvent> events,
                      const TextSink& sink);

}  // namespace vmscope::views
