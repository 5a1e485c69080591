#pragma once

#include "hotspot/stack_walk.h"
#include "hotspot/threads/thread_objects.h"

namespace vmscope::hotspot {

/// What a JavaThread says of itself at one moment.
struct ThreadHeader {
  enum class Place : uint8_t { kJava, kNative, kVm };

  uint64_t address = 0;
  uint64_t os_thread = 0;
  uint64_t stack_end = 0;
  uint64_t stack_size = 0;
  /// The addresses of the references to its Thread, and to the virtual thread that it runs, or else its own
  /// again. The latter is 0 before JDK 19.
  uint64_t object = 0, mounted_object = 0;
  Place place{};
  /// Its newest Java frame, unless it is in Java code. `sp` is 0 if it has none, and `pc` if that is below
  /// `sp`.
  uint64_t sp = 0, pc = 0, fp = 0;
  uint64_t entered_monitor = 0;  ///< The ObjectMonitor that it is waiting to enter.
  uint64_t awaited_monitor = 0;  ///< In `Object.wait`.
  uint64_t owner_id = 0;         ///< From JDK 24 on, what its monitors have as their owner.

  bool is_anchored() const {
    return place != Place::kJava && sp != 0 && sp < stack_end && stack_end - sp <= stack_size;
  }
  bool operator==(const ThreadHeader&) const = default;
};

/// The JVM's list of JavaThreads, read from outside while threads start and end.
class JavaThreads {
 public:
  explicit JavaThreads(const Vm& vm);

  /// The oldest first. Some may be gone by the time that they are read.
  std::vector<uint64_t> addresses() const;
  std::vector<uint64_t> addresses_but(const boost::unordered_flat_set<uint64_t>& known) const {
    std::vector<uint64_t> others = addresses();
    std::erase_if(others, [&](uint64_t address) { return known.contains(address); });
    return others;
  }
  std::vector<ThreadHeader> headers(std::span<const uint64_t> addresses) const;
  /// Only each header's `sp` and `pc`, which is quicker. It ends early at a thread that is gone.
  std::vector<std::pair<uint64_t, uint64_t>> anchors(std::span<const uint64_t> addresses) const;
  /// In the JVM's own pid namespace; 0 for a thread that is gone.
  std::vector<uint32_t> tids(std::span<const ThreadHeader> headers) const;

  /// Null while the VM is too young to have its classes.
  const ThreadObjects* objects();

  /// `Thread.getName()`. Nothing if `thread` is no longer the one with that id, has no Thread object yet, or
  /// its name was being moved.
  std::optional<std::string> name_of(uint64_t thread, uint32_t tid);

 private:
  const Vm& vm_;
  AnchorLayout anchor_;
  Field os_thread_, tid_, object_, stack_end_, stack_size_, state_, entered_monitor_, awaited_monitor_;
  Field mounted_object_, owner_id_;  // Of size 0 where the JDK has none.
  bool object_is_handle_;
  uint64_t first_offset_ = UINT64_MAX, end_offset_ = 0;
  int64_t in_java_, in_native_;
  std::optional<ThreadObjects> objects_;
};

}  // namespace vmscope::hotspot
