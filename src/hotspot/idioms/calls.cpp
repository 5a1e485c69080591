// Calls of Java methods, the ways in which they enter one, and the stubs behind a method's body.
#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

void label_java_call(const DecodedCode& code, Labeller& labels, Index call) {
  if (code.has_mark(call, MarkKind::kDirectCall)) return labels.set(call, Kind::kDirectCall);
  const bool is_megamorphic = code.has_mark(call, MarkKind::kMegamorphicCall);
  if (!is_megamorphic && !code.has_mark(call, MarkKind::kCachedCall)) return;
  labels.set(call, is_megamorphic ? Kind::kMegamorphicCall : Kind::kCachedCall);
  // The cache itself is the immediate that the callee finds in rax.
  const Operation& load = code[call - 1];
  if (load.writes(machine::kRax) && load.immediate() != nullptr) labels.set(call - 1, Kind::kInlineCache);
}

/// The site's jump, the copy of the instruction that belongs there, and the call that patches it in.
void label_patching(const DecodedCode& code, Labeller& labels, Index call) {
  labels.set(call, Kind::kPatching);
  if (code[call + 1].flow != Flow::kJump) return;
  labels.set(call + 1, Kind::kPatching);
  const Index site = code.target(call + 1);
  if (site != kNone && code.is_overwritten(site)) labels.set(site, Kind::kPatching);
  constexpr Index kLongestCopy = 48;  // With the test of whether this thread is initialising the class.
  for (Index at = call - 1; at < call && call - at <= kLongestCopy; --at) {
    if (code.graph().dominator(at) != kNone) continue;
    return labels.set_range(at, call, Kind::kPatching);
  }
}

void label_stubs(const DecodedCode& code, Labeller& labels) {
  const model::MachineCode& layout = code.machine_code();
  if (layout.stubs == 0) return;
  Kind kind = Kind::kCallStub;
  for (Index at = code.first_from(layout.stubs); at < code.size(); ++at) {
    if (code.offset(at) == layout.exception_handler) kind = Kind::kException;
    if (code.offset(at) == layout.deopt_handler) kind = Kind::kDeoptHandler;
    // A stub for a call may also follow the handlers. It begins by loading the method into rbx.
    if (code[at].kind == Op::kMove && code[at].writes(machine::kRbx) && code[at + 1].flow == Flow::kJump)
      kind = Kind::kCallStub;
    labels.set(at, kind);
  }
}

}  // namespace

void label_calls(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (code[at].kind == Op::kNop) labels.set(at, Kind::kPadding);
  }
  for (Index at = 0; at < code.size(); ++at) {
    if (code[at].flow == Flow::kCall) label_java_call(code, labels, at);
    if (code.routine(at) == Routine::kPatch) label_patching(code, labels, at);
  }
  const Index verified_entry = code.first_from(code.machine_code().verified_entry);
  labels.set_range(0, verified_entry, Kind::kInlineCache);
  if (verified_entry < code.size() && code.is_overwritten(verified_entry))
    labels.set(verified_entry, Kind::kRetiredEntry);
  label_stubs(code, labels);
}

}  // namespace vmscope::hotspot::idioms
