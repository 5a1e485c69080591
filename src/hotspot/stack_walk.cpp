#include "hotspot/stack_walk.h"

#include "hotspot/frame_layout.h"

namespace vmscope::hotspot {
namespace {

using layout::slot;
using machine::ExitPath;
using machine::kWordSize;
using machine::Registers;
using Rule = Site::Rule;

}  // namespace

AnchorLayout::AnchorLayout(const VmStructs& structs, std::string_view anchor_field) {
  const auto within = [&](std::string_view name) {
    return Field{structs.offset_of({anchor_field}) + structs.offset_of({name}), kWordSize};
  };
  sp = within("JavaFrameAnchor::_last_Java_sp");
  pc = within("JavaFrameAnchor::_last_Java_pc");
  fp = within("JavaFrameAnchor::_last_Java_fp");
}

StackWalk::End StackWalk::run() {
  site_ = context_.sites.find(registers_.pc(), arrival_);
  // A frame takes at least a word. An adapter can lower the sp, so rising addresses are no limit.
  size_t steps_left = snapshot_.stack.bytes.size() / kWordSize + 2;
  while (site_ != nullptr && steps_left-- > 0 && step()) {
  }
  if (java_root_) {
    // How the JVM starts a thread is noise; a library's own thread that calls Java is not.
    if (!foreign_root_ || end_ != End::kRoot) out_.resize(java_root_->frames);
    if (!foreign_root_ && end_ == End::kRoot) context_.plain_roots.insert(java_root_->fp);
    return End::kRoot;
  }
  const End end =
      end_.value_or(snapshot_.stack_may_be_cut && stack_.ran_past_end() ? End::kTruncated : End::kIncomplete);
  if (end != End::kRoot) {
    out_.push_back(context_.frames.intern_marker(end == End::kTruncated      ? model::marker::kTruncated
                                                 : end == End::kContinuation ? model::marker::kContinuation
                                                                             : model::marker::kIncomplete));
  }
  return end;
}

bool StackWalk::step() {
  saw_java_ = saw_java_ || site_->is_java;
  foreign_root_ = foreign_root_ || (java_root_ && site_->is_foreign);
  below_deoptimization_ = below_deoptimization_ && site_->rule == Rule::kInterpreted;
  switch (site_->rule) {
    case Rule::kFixedFrame:
      return step_fixed_frames();
    case Rule::kMounting:
      if (mounting_frame_ == 0) mounting_frame_ = registers_.sp() + site_->frame_size - 2 * kWordSize;
      return step_fixed_frames();
    case Rule::kDeoptimized: {
      const uint64_t sp = registers_.sp();
      const uint32_t region = site_->region;
      return return_from_java(stack_.word(sp + site_->frame_size), sp, registers_.fp()) &&
             site_->region == region;
    }
    case Rule::kInterpreted:
      return step_interpreted();
    case Rule::kEntering:
      if (!add_interpreted_frame(registers_[layout::kMethod], std::nullopt)) out_.push_back(site_->frames[0]);
      return step_path();
    case Rule::kCallStub:
      return step_call_stub();
    case Rule::kDeoptimizing:
      return step_deoptimizing();
    case Rule::kContinuation:
      return step_continuation();
    case Rule::kTables:
      out_.push_back(site_->frames[0]);
      return step_tables();
    case Rule::kPath:
      out_.insert(out_.end(), site_->frames.begin(), site_->frames.end());
      return step_path();
  }
  return false;
}

/// Most frames of most stacks take this loop.
bool StackWalk::step_fixed_frames() {
  const os::CopiedBytes stack = snapshot_.stack;
  Sites& sites = context_.sites;
  const Site* site = site_;
  uint64_t sp = registers_.sp();
  // Collected here first: appending to `out_` one by one would go through memory for its size each time.
  std::array<model::FrameId, 256> frames;
  size_t count = 0;
  const auto flush = [&] {
    out_.insert(out_.end(), frames.begin(), frames.begin() + std::exchange(count, 0));
  };
  for (;;) {
    if (context_.monitors != nullptr && site->monitors) [[unlikely]] {
      // A compiled callee has saved the frame pointer below its return address.
      add_compiled_monitors(
          *site, sp, sp == registers_.sp() ? registers_.fp() : stack_.word(sp - 2 * kWordSize).value_or(0),
          out_.size() + count);
    }
    for (const model::FrameId frame : site->frames) {
      frames[count++] = frame;
      if (count == frames.size()) [[unlikely]] {
        flush();
      }
    }
    sp += site->frame_size;
    if (site->frame_size <= 0 || !stack.contains(sp - kWordSize, kWordSize)) break;
    const Site* caller = sites.find_caller(*site, stack.at(sp - kWordSize));
    if (caller == nullptr || caller->rule != Rule::kFixedFrame || !caller->calls_java) break;
    site = caller;
  }
  flush();
  site_ = site;
  return site->frame_size > 0 &&
         return_from_java(stack_.word(sp - kWordSize), sp, stack_.word(sp - 2 * kWordSize));
}

bool StackWalk::step_interpreted() {
  const uint64_t fp = registers_.fp();
  const uint64_t sp = registers_.sp();
  if (fp < sp) return false;
  // While the frame is being built, what is not pushed yet is still in its register.
  const auto slot_or = [&](int index, std::optional<uint64_t> unpushed) {
    return slot(fp, index) >= sp ? stack_.word(slot(fp, index)) : unpushed;
  };
  const auto method = slot_or(layout::kMethodSlot, registers_[layout::kMethod]);
  const auto bcp = slot_or(layout::bcp_slot(context_.feature_version), std::nullopt);
  if (!add_interpreted_frame(method, bcp) && !below_deoptimization_) {
    if (!context_.methods.some_may_have_gone(snapshot_.time)) return false;
    out_.push_back(context_.frames.intern_marker(model::marker::kUnknownMethod));
  }
  if (context_.monitors != nullptr) add_interpreted_monitors(fp);
  const auto caller_sp = slot_or(layout::kCallerSpSlot, registers_[layout::kCallerSp]);
  return caller_sp > fp && return_from_java(stack_.word(slot(fp, layout::kReturnSlot)), caller_sp,
                                            stack_.word(slot(fp, layout::kLinkSlot)));
}

/// Without `saved_bcp` the method has not begun.
bool StackWalk::add_interpreted_frame(std::optional<uint64_t> method_address,
                                      std::optional<uint64_t> saved_bcp) {
  const Method* method = method_address ? context_.methods.find(*method_address) : nullptr;
  if (method == nullptr || !context_.methods.was_there_at(*method, snapshot_.time)) return false;
  uint64_t bci = 0;
  if (saved_bcp && !method->is_native) {
    // The frame's copy is only brought up to date for calls. JDK 8 holds a bci there during a collection.
    bci = registers_[layout::kBcp].value_or(0) - method->bytecodes;
    if (bci >= method->bytecode_size) bci = *saved_bcp - method->bytecodes;
    if (bci >= method->bytecode_size && context_.feature_version == 8) bci = *saved_bcp;
    if (bci >= method->bytecode_size) return false;
  }
  out_.push_back(context_.frames.intern(
      model::Frame{method->function, method->lines.line_at(static_cast<int32_t>(bci)),
                   method->is_native ? model::FrameKind::kNativeMethod : model::FrameKind::kInterpreted}));
  return true;
}

/// The JVM links a virtual thread's oldest frame on the stack to the frame that mounted it.
bool StackWalk::step_continuation() {
  const uint64_t fp = registers_.fp();
  if (mounting_frame_ == 0) mounting_frame_ = fp;
  if (context_.crosses_continuations && fp > registers_.sp() &&
      return_from_java(stack_.word(slot(fp, layout::kReturnSlot)), slot(fp, layout::kReturnSlot + 1),
                       stack_.word(slot(fp, layout::kLinkSlot)))) {
    out_.push_back(context_.frames.intern_marker(model::marker::kContinuation));
    return true;
  }
  end_ = End::kContinuation;
  return false;
}

bool StackWalk::step_call_stub() {
  const uint64_t fp = registers_.fp();
  const auto wrapper = stack_.word(slot(fp, layout::kCallWrapperSlot));
  const AnchorLayout& anchor = context_.wrapper_anchor;
  const auto older_java_sp = wrapper > fp ? stack_.word(*wrapper + anchor.sp.offset) : std::nullopt;
  const auto pc = stack_.word(slot(fp, layout::kReturnSlot));
  const auto link = stack_.word(slot(fp, layout::kLinkSlot));
  if (!older_java_sp || !pc || !link) return false;
  if (*older_java_sp == 0 && (context_.skips_native_frames || context_.plain_roots.contains(fp))) {
    end_ = End::kRoot;
    return false;
  }
  if (context_.skips_native_frames) {
    const uint64_t sp = older_java_sp.value_or(0);
    const uint64_t noted_pc = stack_.word(*wrapper + anchor.pc.offset).value_or(0);
    registers_.reset(noted_pc != 0 ? noted_pc : stack_.word(sp - kWordSize).value_or(0), sp,
                     stack_.word(*wrapper + anchor.fp.offset).value_or(0));
    return sp > fp && try_caller(registers_, Arrival::kAnchored);
  }
  registers_.reset(*pc, slot(fp, layout::kReturnSlot + 1), *link);
  if (!try_caller(registers_)) return false;
  if (*older_java_sp == 0) java_root_ = {out_.size(), fp};
  return true;
}

bool StackWalk::step_tables() {
  const machine::CallFrameRule& rule = *site_->tables;
  const uint64_t sp = registers_.sp();
  if (!rule.is_root() && !rule.step(registers_, stack_)) return false;
  if (rule.is_root() || registers_.pc() == 0) {
    end_ = End::kRoot;
    return false;
  }
  return registers_.sp() >= sp &&
         try_caller(registers_, rule.is_signal_frame() ? Arrival::kInterrupted : Arrival::kReturn);
}

/// The stub has a frame pointer wherever it realigns the stack. Its callers may be interpreter frames that it
/// has linked up but not yet filled in.
bool StackWalk::step_deoptimizing() {
  out_.push_back(site_->frames[0]);
  below_deoptimization_ = true;
  const uint64_t sp_by_fp = slot(registers_.fp(), layout::kReturnSlot + 1) - site_->frame_size;
  const bool realigned = sp_by_fp - registers_.sp() < machine::kStackAlignment;
  return leave_fixed_frame(realigned ? sp_by_fp : registers_.sp(), nullptr);
}

bool StackWalk::step_path() {
  const Site& site = *site_;
  if (site.path) {
    const ExitPath::State state = site.path->run(registers_, snapshot_.stack);
    if (site.path->end() == ExitPath::End::kStop && site.rule == Rule::kPath) {
      return leave_fixed_frame(state.registers.sp(), &state);
    }
    if (site.path->end() == ExitPath::End::kIndirectJump ? leave_by_indirect_jump(state)
                                                         : leave_by_return(state)) {
      return true;
    }
  }
  if (site.moves_continuation) end_ = End::kContinuation;
  return arrival_ != Arrival::kInterrupted && leave_fixed_frame(registers_.sp(), nullptr);
}

/// The routine returns, or hands its return address on to whatever it jumps to.
bool StackWalk::leave_by_return(ExitPath::State state) {
  const ExitPath::End end = site_->path->end();
  if (end == ExitPath::End::kStop) state.pop(machine::kFp);
  state.pop(machine::kPc);
  // An adapter's direct jump is the one for a wrong receiver, before it has touched the stack.
  const bool enters_interpreter = site_->jumps_to_interpreter && end != ExitPath::End::kReturn &&
                                  (end != ExitPath::End::kJump || site_->rule == Rule::kEntering);
  if (const auto caller_sp = state.registers[layout::kCallerSp];
      enters_interpreter && caller_sp >= state.registers.sp() && caller_sp <= snapshot_.stack.end()) {
    state.registers.set(machine::kSp, caller_sp);
  }
  return try_caller(state.registers) || (site_->throws && end == ExitPath::End::kReturn &&
                                         try_caller(state.registers, Arrival::kInterrupted));
}

bool StackWalk::leave_by_indirect_jump(const ExitPath::State& state) {
  const auto try_pc = [&](std::optional<uint64_t> pc, Arrival arrival = Arrival::kReturn) {
    Registers caller = state.registers;
    caller.set(machine::kPc, pc);
    return try_caller(caller, arrival);
  };
  const uint64_t destination = state.registers.pc();
  if (try_pc(destination)) return true;  // The interpreter returns this way.
  if (!site_->throws) return leave_by_return(state);
  // On the way to an exception handler, the return address has been popped, and may be in a register.
  return try_pc(state.word(state.registers.sp() - kWordSize)) || leave_by_return(state) ||
         try_pc(state.registers[layout::kThrowingPc]) || try_pc(destination, Arrival::kInterrupted);
}

bool StackWalk::leave_fixed_frame(uint64_t sp, const ExitPath::State* state) {
  const auto word = [&](uint64_t address) {
    return state != nullptr ? state->word(address) : stack_.word(address);
  };
  const uint64_t caller_sp = sp + site_->frame_size;
  return site_->frame_size > 0 &&
         return_from_java(word(caller_sp - kWordSize), caller_sp, word(caller_sp - 2 * kWordSize));
}

/// Java code keeps no register for its caller but the frame pointer.
bool StackWalk::return_from_java(std::optional<uint64_t> pc, std::optional<uint64_t> sp,
                                 std::optional<uint64_t> fp) {
  if (!pc || !sp) return false;
  const bool from_java = site_->is_java;
  registers_.reset(*pc, *sp, fp.value_or(0));
  return try_caller(registers_) && (site_->calls_java || !from_java);
}

bool StackWalk::try_caller(const Registers& caller, Arrival arrival) {
  if (caller.pc() == 0 || caller.sp() == 0) return false;
  const Site* site = arrival == Arrival::kReturn ? context_.sites.find_caller(*site_, caller.pc())
                                                 : context_.sites.find(caller.pc(), arrival);
  if (site == nullptr) return false;
  if (site->rule == Rule::kFixedFrame && caller.sp() % machine::kStackAlignment != 0) return false;
  if (&caller != &registers_) registers_ = caller;
  site_ = site;
  arrival_ = arrival;
  return true;
}

}  // namespace vmscope::hotspot
