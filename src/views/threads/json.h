#pragma once

#include "views/threads/wording.h"

namespace vmscope::views {

/// The keys are listed in docs/threads.md. They are a contract: add to them, but do not rename them.
void write_threads_json(const analysis::DumpReport& report, const TextSink& sink);

/// `{"method":"java.util.HashMap.get","file":"HashMap.java","line":556}`
std::string frame_object(const model::Frames& frames, model::FrameId id);

}  // namespace vmscope::views
