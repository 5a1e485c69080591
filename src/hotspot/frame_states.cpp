#include "hotspot/frame_states.h"

namespace vmscope::hotspot {

using machine::ExitPath;
using machine::Instruction;
using FrameState = FrameStates::State::Kind;

FrameStates::State FrameStates::at(uint64_t pc, const CodeBlob& blob, const DebugInfo& debug_info,
                                   os::PageCache& code) {
  const CompiledMethod& compiled = *blob.compiled;
  whole_.resize(blob.code.size());
  // The exception handler jumps out of the method, but leaves its frame there.
  if (whole_[pc - blob.code.begin] || (!compiled.is_native && pc == compiled.exception_handler))
    return {FrameState::kWhole};

  boost::container::small_vector<uint64_t, 64> with_same_sp;
  bool sp_has_moved = false;
  const auto is_whole_there = [&](const Instruction& instruction) {
    if (!sp_has_moved) with_same_sp.push_back(instruction.address);
    // The frame is whole at any call that the JVM could stop in. That is mostly nearer than a return.
    if (whole_[instruction.address - blob.code.begin] ||
        (instruction.flow == Instruction::Flow::kCall && debug_info.has_entry_at(instruction.next))) {
      return true;
    }
    sp_has_moved = sp_has_moved || instruction.effect.writes(machine::kSp);
    return false;
  };
  const bool has_no_switches = compiled.is_native || pc >= compiled.stubs;
  auto path = ExitPath::find(code, pc, {blob.code.begin, blob.code.end, has_no_switches, is_whole_there});

  const bool in_prologue = pc < blob.frame_complete;
  // An endless loop has no way out. Nor has a throw, which nothing marks as a call that does not return.
  if (!path) return {in_prologue && !compiled.is_native ? FrameState::kUnknown : FrameState::kWhole};

  const auto rise = path->stack_pointer_rise();
  const int64_t rise_if_whole =
      path->end() == ExitPath::End::kStop ? 0 : blob.frame_size - int64_t{machine::kWordSize};
  if (in_prologue || rise != rise_if_whole) {
    return {!in_prologue && rise && rise < rise_if_whole ? FrameState::kLeaving : FrameState::kOther,
            std::move(path)};
  }
  for (const uint64_t address : with_same_sp) whole_[address - blob.code.begin] = true;
  return {FrameState::kWhole};
}

}  // namespace vmscope::hotspot
