#include <algorithm>

#include "analysis/assembly/parts.h"
#include "hotspot/stale_position.h"

namespace vmscope::analysis::assembly {
namespace {

using Position = model::MachineCode::Position;
using MarkKind = DecodedCode::Mark::Kind;

/// Makes the origins that are asked for, each once.
class Origins {
 public:
  static constexpr uint32_t kEntry = 0;   ///< Of the compiled method.
  static constexpr uint32_t kNoLine = 1;  ///< Somewhere in the compiled method.

  Origins(const model::CodeMap& map, const model::Compilation& compilation, std::vector<Listing::Origin>& all)
      : map_(map), scopes_(compilation.scopes), all_(all) {
    const int32_t entry = compilation.osr_bci ? static_cast<int32_t>(*compilation.osr_bci) : -1;
    all_.push_back({{frame(0, entry)}});
    all_.push_back({{{compilation.method()}}});
  }

  uint32_t of(const Position& position) {
    constexpr size_t kDeepest = 256;
    if (position.scope >= scopes_.size()) return kNoLine;
    const auto [known, is_new] =
        ids_.try_emplace(std::pair(position.scope, position.bci), static_cast<uint32_t>(all_.size()));
    if (!is_new) return known->second;
    Listing::Origin origin{{frame(position.scope, position.bci)}, position.bytecode};
    for (uint32_t at = position.scope; scopes_[at].caller < at && origin.frames.size() < kDeepest;
         at = scopes_[at].caller) {
      origin.frames.push_back(frame(scopes_[at].caller, scopes_[at].bci));
    }
    all_.push_back(std::move(origin));
    return known->second;
  }

 private:
  Listing::Frame frame(uint32_t scope, int32_t bci) const {
    const model::JavaMethodId method = scopes_[scope].method;
    return {method, bci, map_[method].lines.line_at(bci)};
  }

  const model::CodeMap& map_;
  const std::vector<model::Compilation::Scope>& scopes_;
  std::vector<Listing::Origin>& all_;
  boost::unordered_flat_map<std::pair<uint32_t, int32_t>, uint32_t> ids_;
};

/// The first that ends at `end` or later.
const Position* position_from(const DecodedCode& code, uint32_t end) {
  const auto& positions = code.machine_code().positions;
  const auto found = std::ranges::lower_bound(positions, end, {}, &Position::end);
  return found == positions.end() ? nullptr : &*found;
}

/// The entry that the JVM needs for this very instruction, and so has in every compilation.
const Position* own_position(const DecodedCode& code, Index at) {
  const bool is_call = code[at].flow == machine::Operation::Flow::kCall;
  // C2 has no entry for an implicit null check: it goes on at a trap.
  const bool can_stop =
      code.has_mark(at, MarkKind::kPoll) ||
      (code.has_mark(at, MarkKind::kNullCheck) && code.compilation().tier != model::Compilation::kTopTier);
  if (!is_call && !can_stop) return nullptr;
  const uint32_t end = code.offset(at) + (is_call ? code[at].length : 0);
  const Position* position = position_from(code, end);
  return position != nullptr && position->end == end ? position : nullptr;
}

/// For each instruction the entry that is certain to describe it, if there is one.
std::vector<const Position*> certain_positions(const DecodedCode& code, const std::vector<Index>& failure,
                                               const Listing& listing) {
  std::vector<const Position*> certain(code.size());
  for (Index at = 0; at < code.size(); ++at) certain[at] = own_position(code, at);
  // A failed check goes back to the interpreter at the bytecode that made it.
  for (Index at = 0; at < code.size(); ++at) {
    const Role& role = listing.instructions[at].role;
    if (failure[at] == kNone || !role || certain[failure[at]] == nullptr) continue;
    certain[at] = certain[failure[at]];
    const Index test = code.inputs(at).flags;
    if (test != kNone && listing.instructions[test].role == role) certain[test] = certain[at];
  }
  return certain;
}

/// An instruction whose entry is stale takes the origin of the last one that must have run before it.
void replace_stale_origins(const DecodedCode& code, uint32_t stale, Listing& listing) {
  listing.has_stale_positions = true;
  for (const Index at : code.graph().in_dominator_order()) {
    Listing::Instruction& instruction = listing.instructions[at];
    if (instruction.origin != stale || own_position(code, at) != nullptr) continue;
    const Index before = code.graph().dominator(at);
    instruction.origin = before != kNone ? listing.instructions[before].origin : Origins::kNoLine;
    instruction.is_exact = false;
  }
}

}  // namespace

void add_origins(const model::CodeMap& map, const DecodedCode& code, const std::vector<Index>& failure,
                 Listing& listing) {
  const model::MachineCode& layout = code.machine_code();
  const std::vector<const Position*> certain = certain_positions(code, failure, listing);
  Origins origins(map, code.compilation(), listing.origins);
  for (Index at = 0; at < code.size(); ++at) {
    Listing::Instruction& instruction = listing.instructions[at];
    const uint32_t offset = code.offset(at);
    const Role::Kind role = instruction.role.kind;
    const bool enters = offset < std::max(layout.frame_complete, layout.verified_entry) ||
                        role == Role::Kind::kFrameSetUp || role == Role::Kind::kEntryBarrier;
    const bool leaves = role == Role::Kind::kFrameTearDown || code.has_mark(at, MarkKind::kReturnPoll) ||
                        (role == Role::Kind::kSafepointPoll && code.has_mark(at - 1, MarkKind::kReturnPoll));
    instruction.is_exact = true;
    if (certain[at] != nullptr) {
      instruction.origin = origins.of(*certain[at]);
    } else if (enters) {
      instruction.origin = Origins::kEntry;
    } else if (leaves || code.compilation().tier == 0 || (layout.stubs != 0 && offset >= layout.stubs)) {
      instruction.origin = Origins::kNoLine;
    } else {
      const Position* next = position_from(code, offset + 1);
      instruction.origin = next != nullptr ? origins.of(*next) : Origins::kNoLine;
      instruction.is_exact = next != nullptr && code.compilation().is_precise;
    }
  }
  if (code.compilation().is_precise && code.compilation().tier == model::Compilation::kTopTier) {
    if (const auto stale = hotspot::find_stale_position(layout))
      replace_stale_origins(code, origins.of({0, stale->first, stale->second}), listing);
  }
  for (const Listing::Instruction& instruction : listing.instructions) {
    if (!instruction.is_exact) listing.guessed += instruction.cost;
  }
}

}  // namespace vmscope::analysis::assembly
