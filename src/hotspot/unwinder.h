#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "hotspot/reclamation.h"
#include "hotspot/stack_walk.h"
#include "machine/snapshot.h"
#include "model/profile.h"

namespace vmscope::hotspot {

/// Turns snapshots of a JVM's threads into named stacks.
class Unwinder {
 public:
  struct Result {
    model::StackId stack{};
    size_t stack_used = 0;  ///< Bytes, from the stack pointer to where the walk ended.
    bool truncated = false;
    bool incomplete = false;
    bool has_java_frames = false;
    std::optional<int32_t> compile_id;  ///< Of the compiled method that the thread was interrupted in.
    uint64_t mounting_frame =
        0;  ///< Not 0 in a virtual thread: the frame pointer of the call that mounted it.
    std::vector<FrameMonitor> monitors;  ///< The newest first. Only for Purpose::kDump.
  };

  enum class Purpose {
    kSample,
    /// With monitors and a virtual thread's carrier. All but Java frames and markers are left out.
    kDump,
    kDumpWithNativeFrames,
  };

  /// Throws Error if the JVM's layout is not understood.
  Unwinder(const Vm& vm, model::Frames& frames, model::Stacks& stacks);

  /// One result for each snapshot, valid until the next call; none at all if the JVM's memory is gone.
  /// The snapshots are all those taken since the last call, and should be recent: what is freed before it has
  /// been read has no name.
  std::span<const Result> unwind(std::span<const machine::Snapshot> snapshots,
                                 Purpose purpose = Purpose::kSample);

  /// Whether snapshots may wait a little: the JVM is not freeing what they will be named from.
  bool can_wait() { return !reclamation_.is_under_way(); }

  /// Whether snapshots should wait as little as can be: the JVM has just unloaded classes, and may well go
  /// on.
  bool is_urgent() const { return os::now() - stable_since_ < std::chrono::seconds(1); }

  void use_history(CodeHistory history) { sites_.use_history(std::move(history)); }

  /// What has been learnt of methods. It is as fresh as the last `unwind`.
  Methods& methods() { return methods_; }
  /// The name of the native function at `address`; empty if there is none.
  std::string native_function_at(uint64_t address);

 private:
  void walk(const machine::Snapshot& snapshot, Purpose purpose);
  void drop_native_frames(size_t begin, std::vector<FrameMonitor>& monitors);

  const Vm& vm_;
  model::Frames& frames_;
  model::Stacks& stacks_;
  Reclamation reclamation_;
  Methods methods_;
  Sites sites_;
  AnchorLayout wrapper_anchor_;
  Nanos stable_since_{};
  boost::unordered_flat_set<uint64_t> plain_roots_;

  std::vector<model::FrameId> batch_frames_;
  std::vector<size_t> batch_ends_;
  std::vector<Result> results_;
};

}  // namespace vmscope::hotspot
