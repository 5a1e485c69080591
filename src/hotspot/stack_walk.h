#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "hotspot/sites.h"
#include "machine/snapshot.h"

namespace vmscope::hotspot {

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
    uint64_t wrapper_last_sp;  ///< The offset in a JavaCallWrapper of the sp of the Java frames below it.
  };
  enum class End { kRoot, kContinuation, kTruncated, kIncomplete };

  StackWalk(const Context& context, const machine::Snapshot& snapshot, std::vector<model::FrameId>& out)
      : context_(context),
        snapshot_(snapshot),
        stack_(snapshot.stack),
        registers_(snapshot.registers),
        out_(out) {}

  /// Appends the frames, newest first, and a marker unless it reached the root.
  End run();
  size_t stack_used() const { return std::max(registers_.sp(), stack_.low()) - stack_.low(); }
  bool saw_java() const { return saw_java_; }

 private:
  /// Each of these moves to the caller, or returns false.
  bool step();
  bool step_fixed_frames();
  bool step_interpreted();
  bool step_call_stub();
  bool step_tables();
  bool step_deoptimizing();
  bool step_path();
  bool leave_by_return(machine::ExitPath::State state);
  bool leave_by_indirect_jump(const machine::ExitPath::State& state);

  bool add_interpreted_frame(std::optional<uint64_t> method, std::optional<uint64_t> saved_bcp);
  bool leave_fixed_frame(uint64_t sp, const machine::ExitPath::State* state);
  bool return_from_java(std::optional<uint64_t> pc, std::optional<uint64_t> sp, std::optional<uint64_t> fp);
  bool try_caller(const machine::Registers& caller, Arrival arrival = Arrival::kReturn);

  const Context& context_;
  const machine::Snapshot& snapshot_;
  machine::StackReader stack_;
  machine::Registers registers_;
  std::vector<model::FrameId>& out_;

  const Site* site_ = nullptr;
  Arrival arrival_ = Arrival::kInterrupted;
  std::optional<End> end_;
  bool saw_java_ = false;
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
