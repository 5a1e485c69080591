// `synchronized`. The fast paths differ with each JDK and locking mode, but all begin with a test of the mark
// word or of the frame's lock record, and fall back on a call whose name says which half they are.
#include <algorithm>

#include "hotspot/idioms/labeller.h"

namespace vmscope::hotspot::idioms {
namespace {

/// The mark word, or the copy of it in a lock record: no field of a Java object is at offset 0.
bool reads_mark_word(const Operation& operation) {
  const Operand* memory = operation.memory();
  return memory != nullptr && memory->is_read && memory->value == 0 && memory->reg != machine::kSp;
}

/// Whether `at` is a step in deriving a test from a mark word, or from the thread's own list of locks.
bool derives_from_mark(const DecodedCode& code, Index at, int steps_left) {
  const Operation& operation = code[at];
  if (at == kNone || steps_left == 0) return false;
  if (operation.kind == Op::kCompareExchange || reads_mark_word(operation)) return true;
  if (const Operand* memory = operation.memory()) return memory->reg == kThread;
  if (operation.flow != Flow::kNext) return false;
  const auto& inputs = code.inputs(at).reg;
  return derives_from_mark(code, inputs[0], steps_left - 1) ||
         derives_from_mark(code, inputs[1], steps_left - 1);
}

bool tests_mark(const DecodedCode& code, Index branch) {
  constexpr int kLongestDerivation = 5;
  return code[branch].flow == Flow::kBranch &&
         derives_from_mark(code, code.inputs(branch).flags, kLongestDerivation);
}

bool can_be_within(Kind role) {
  return role == Kind::kNone || role == Kind::kPadding || role == Kind::kImplicitNullCheck ||
         role == Kind::kSpill || role == Kind::kReload;
}

/// All that lies between `first` and `last`, without those two. Nothing if that is more than a lock's code.
std::optional<std::vector<Index>> between(const DecodedCode& code, const Labeller& labels, Index first,
                                          Index last, Index own_call) {
  constexpr size_t kLongest = 160;
  std::vector<Index> found = {first, last};
  for (size_t i = 1; i < found.size(); ++i) {
    for (const Index before : code.graph().predecessors(found[i])) {
      if (std::ranges::find(found, before) != found.end()) continue;
      const bool is_foreign =
          (code[before].flow == Flow::kCall && before != own_call) || !can_be_within(labels[before]);
      if (is_foreign || found.size() > kLongest) return std::nullopt;
      found.push_back(before);
    }
  }
  found.erase(found.begin(), found.begin() + 2);
  return found;
}

/// The first test of the fast path that `call` backs up; kNone if there is none.
Index first_test(const DecodedCode& code, const Labeller& labels, Index call) {
  constexpr int kMostSteps = 64;
  Index first = kNone;
  Index at = call;
  for (int i = 0; i < kMostSteps; ++i) {
    const Index before = code.graph().dominator(at);
    if (before == kNone || !between(code, labels, before, call, call)) break;
    at = before;
    if (code[at].flow == Flow::kCall) break;
    if (code[at].flow != Flow::kBranch) continue;
    // C2 ends the fast path with a branch on flags that each way through it has set.
    if (code.inputs(at).flags == kNone) continue;
    if (labels[at] != Kind::kNone || !tests_mark(code, at)) {
      if (first != kNone) break;
      continue;
    }
    first = at;
  }
  return first;
}

void label_lock(const DecodedCode& code, Labeller& labels, Index call, Kind kind) {
  const Index first = first_test(code, labels, call);
  if (first == kNone) return labels.set(call, kind);
  const auto back = way_back(code, call);
  const auto next = code.graph().successors(back.empty() ? call : back.back());
  const bool rejoins = !next.empty() && code.graph().dominator(next[0]) == first;
  auto steps = rejoins ? between(code, labels, first, next[0], call) : std::nullopt;
  if (!steps) steps = between(code, labels, first, call, call);
  labels.set(*steps, {kind});
  labels.set(back, {kind});
  labels.set(call, kind);
  labels.set(first, kind);

  // What prepares the first test, from the load of the mark word or the address of the lock record on.
  constexpr Index kLongestPreparation = 8;
  Index start = code.inputs(first).flags;
  for (Index at = first - 1; first - at <= kLongestPreparation && code[at].flow == Flow::kNext; --at) {
    const Operation& operation = code[at];
    const bool finds_record = operation.kind == Op::kLea && operation.operands[1].is_at(machine::kSp);
    if (finds_record || reads_mark_word(operation)) start = std::min(start, at);
    if (code.graph().only_predecessor(at) != at - 1) break;
  }
  if (first - start <= kLongestPreparation) labels.set_range(start, first, kind);
}

}  // namespace

void label_locks(const DecodedCode& code, Labeller& labels) {
  for (Index at = 0; at < code.size(); ++at) {
    if (code.routine(at) == Routine::kLock) label_lock(code, labels, at, Kind::kLock);
    if (code.routine(at) == Routine::kUnlock) label_lock(code, labels, at, Kind::kUnlock);
  }
}

}  // namespace vmscope::hotspot::idioms
