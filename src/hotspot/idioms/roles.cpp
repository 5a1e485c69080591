#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot {

Roles find_roles(const DecodedCode& code) {
  using namespace idioms;
  Labeller labels(code);
  for (const auto family :
       {label_calls, label_frames, label_safepoints, label_checks, label_allocations, label_barriers,
        label_profiling, label_type_checks, label_spills, label_locks, label_arithmetic}) {
    family(code, labels);
  }
  // Only now, since most such calls are part of an idiom.
  for (Index at = 0; at < code.size(); ++at) {
    const Routine routine = code.routine(at);
    if (routine == Routine::kNone || routine == Routine::kHalt || code[at].flow != Flow::kCall) continue;
    labels.set(at, Kind::kRuntimeCall);
    if (code.reference(at - 1) == code.reference(at)) labels.set(at - 1, labels[at]);
  }
  return std::move(labels).take();
}

}  // namespace vmscope::hotspot
