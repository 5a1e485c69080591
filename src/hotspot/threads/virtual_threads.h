#pragma once

#include "hotspot/threads/java_threads.h"
#include "machine/snapshot.h"

namespace vmscope::hotspot {

/// Finds out which virtual thread a sample was taken in. Its stack refers to an object that leads there, for
/// as long as no collection has moved that.
class VirtualThreads {
 public:
  struct Identity {
    uint64_t id = 0;
    std::string name;  ///< Mostly empty.
  };

  explicit VirtualThreads(const Vm& vm) : vm_(vm), list_(vm) {}

  /// Call before each batch of samples, also before any is of a virtual thread.
  void begin_batch();
  /// `mounting_frame` is from the unwinder. Nothing if that cannot be told any more.
  std::optional<Identity> identify(const machine::Snapshot& snapshot, uint64_t mounting_frame);

 private:
  uint64_t field_of(uint64_t object, std::initializer_list<std::string_view> names);

  const Vm& vm_;
  JavaThreads list_;
  std::optional<uint64_t> epoch_;
  Nanos unmoved_since_{};
  std::optional<uint64_t> slot_;  // Of the Continuation, in bytes below the mounting frame's pointer.
  boost::unordered_flat_map<uint64_t, std::optional<uint64_t>> fields_;  // By class.
};

}  // namespace vmscope::hotspot
