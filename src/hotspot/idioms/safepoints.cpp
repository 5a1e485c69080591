// The polls by which a thread learns that the JVM wants it to stop.
#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {

void label_safepoints(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (!code.has_mark(at, MarkKind::kPoll) && !code.has_mark(at, MarkKind::kReturnPoll)) continue;
    labels.set(at, Kind::kSafepointPoll);
    if (code[at].kind == Op::kTest) {
      // It reads a page that can be made to fault. The address is in the thread, or on JDK 8 a constant.
      const size_t operand = code[at].operands[0].is_memory() ? 0 : 1;
      const Index load = code.inputs(at).reg[operand];
      if (thread_field(code[load]) != nullptr || code[load].immediate() != nullptr)
        labels.set(load, Kind::kSafepointPoll);
    } else if (code[at + 1].flow == Flow::kBranch && code.target(at + 1) != kNone) {
      // From JDK 16 on, a return compares the stack pointer with a limit.
      labels.set(at + 1, Kind::kSafepointPoll);
      labels.set(arm(code, at + 1, code.target(at + 1)), {Kind::kSafepointPoll});
    }
  }
}

}  // namespace vmscope::hotspot::idioms
