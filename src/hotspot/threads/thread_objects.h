#pragma once

#include "hotspot/java_heap.h"
#include "model/thread_dump.h"

namespace vmscope::hotspot {

/// Reads `java.lang.Thread` objects, and the `java.util.concurrent` objects that they are parked on.
/// What it gives holds only if the heap's epoch has not changed meanwhile.
class ThreadObjects {
 public:
  struct Blocker {
    uint64_t object = 0;
    std::string type;
    uint64_t owner = 0;  ///< A Thread, if it records one.
    /// Threads wait for it to be given up, and not for a signal.
    bool is_lock = false;
  };

  /// Construct it only once a thread has its object.
  explicit ThreadObjects(const Vm& vm);

  const JavaHeap& heap() const { return heap_; }

  /// Nothing if the object is no Thread, as far as one can tell.
  std::optional<std::string> name_of(uint64_t thread) const;
  /// Its name, id, priority, daemon flag and state. kRunning may be kNative.
  std::optional<model::DumpedThread> describe(uint64_t thread) const;
  uint64_t id_of(uint64_t thread) const { return vm_.memory().read(thread + id_).value_or(0); }
  /// The address of its JavaThread; 0 unless it is a platform thread that is alive.
  uint64_t java_thread_of(uint64_t thread) const {
    return vm_.memory().read(thread + java_thread_).value_or(0);
  }
  std::optional<Blocker> blocker_of(uint64_t thread) const;

  /// As jstack words it: `java.lang.Object`, `java.lang.Class for com.example.Cache`.
  std::string type_of(uint64_t object) const;
  /// Forgets what it knows of classes, which may be unloaded and replaced.
  void forget_classes() const { classes_.clear(); }

 private:
  struct Class {
    std::string name;
    std::optional<uint64_t> owner_field;
  };
  /// From JDK 19 on, a platform thread keeps these in an object of their own.
  struct Holder {
    uint64_t priority = 0, daemon = 0, status = 0;
  };

  uint64_t offset_in(uint64_t klass, std::string_view field) const;
  const Class& class_of(uint64_t object) const;

  const Vm& vm_;
  JavaHeap heap_;
  Field super_;
  uint64_t name_, id_, blocker_, java_thread_;
  std::optional<uint64_t> holder_field_;
  Holder holder_;
  mutable boost::unordered_flat_map<uint64_t, Class> classes_;
};

}  // namespace vmscope::hotspot
