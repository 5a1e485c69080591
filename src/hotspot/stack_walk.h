#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "hotspot/sites.h"
#include "machine/snapshot.h"

namespace vmscope::hotspot {

/// A monitor that a frame holds or is entering.
struct FrameMonitor {
  uint32_t frame = 0;  ///< 0 is the stack's newest.
  /// As the stack has it, or with `is_constant` the address of a reference. 0 if unknown.
  uint64_t object = 0;
  bool is_narrow = false;
  bool is_constant = false;
  bool is_eliminated = false;
};

/// The offsets of a JavaFrameAnchor's fields within some object.
struct AnchorLayout {
  AnchorLayout(const VmStructs& structs, std::string_view anchor_field);
  Field sp, pc, fp;
};

/// The walk over one snapshot, from its newest frame to the thread's first.
///
/// Every step must land on an address that the frame before it could return to. When one does not, the walk
/// ends there and says so; it never searches the stack for something that looks like a frame.
class StackWalk {
 public:
  struct Context {
    Sites& sites;
    Methods& methods;
    model::Frames& frames;
    /// Frame pointers of threads' first Java calls that are known to have only the JVM's frames below them.
    boost::unordered_flat_set<uint64_t>& plain_roots;
    int feature_version;
    const AnchorLayout& wrapper_anchor;  ///< A JavaCallWrapper's, which leads to the Java frames below it.
    /// Goes from one run of Java frames straight to the next. Some native frames may still be given.
    bool skips_native_frames = false;
    std::vector<FrameMonitor>* monitors = nullptr;  ///< If they are wanted.
    bool crosses_continuations = false;  ///< Goes on from `[continuation]` to a virtual thread's carrier.
  };
  enum class End { kRoot, kContinuation, kTruncated, kIncomplete };

  StackWalk(const Context& context, const machine::Snapshot& snapshot, std::vector<model::FrameId>& out)
      : context_(context),
        snapshot_(snapshot),
        stack_(snapshot.stack),
        registers_(snapshot.registers),
        out_(out),
        first_frame_(out.size()),
        arrival_(snapshot.is_anchored ? Arrival::kAnchored : Arrival::kInterrupted) {}

  /// Appends the frames, newest first, and a marker unless it reached the root.
  End run();
  size_t stack_used() const { return std::max(registers_.sp(), stack_.low()) - stack_.low(); }
  bool saw_java() const { return saw_java_; }
  /// The frame pointer of the call that mounted a virtual thread; 0 if there is none.
  uint64_t mounting_frame() const { return mounting_frame_; }

 private:
  /// Each of these moves to the caller, or returns false.
  bool step();
  bool step_fixed_frames();
  bool step_interpreted();
  bool step_call_stub();
  bool step_tables();
  bool step_deoptimizing();
  bool step_path();
  bool step_continuation();
  bool leave_by_return(machine::ExitPath::State state);
  bool leave_by_indirect_jump(const machine::ExitPath::State& state);

  bool add_interpreted_frame(std::optional<uint64_t> method, std::optional<uint64_t> saved_bcp);
  void add_compiled_monitors(const Site& site, uint64_t sp, uint64_t fp, size_t innermost);
  void add_interpreted_monitors(uint64_t fp);
  bool leave_fixed_frame(uint64_t sp, const machine::ExitPath::State* state);
  bool return_from_java(std::optional<uint64_t> pc, std::optional<uint64_t> sp, std::optional<uint64_t> fp);
  bool try_caller(const machine::Registers& caller, Arrival arrival = Arrival::kReturn);

  const Context& context_;
  const machine::Snapshot& snapshot_;
  machine::StackReader stack_;
  machine::Registers registers_;
  std::vector<model::FrameId>& out_;
  size_t first_frame_;

  const Site* site_ = nullptr;
  Arrival arrival_;
  std::optional<End> end_;
  bool saw_java_ = false;
  uint64_t mounting_frame_ = 0;
  bool below_deoptimization_ = false;
  /// The thread's first call of a Java method, once it is reached.
  struct JavaRoot {
    size_t frames;  ///< The size of `out_` there.
    uint64_t fp;
  };
  std::optional<JavaRoot> java_root_;
  bool foreign_root_ = false;
};

}  // namespace vmscope::hotspot
