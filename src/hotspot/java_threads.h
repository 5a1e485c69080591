#pragma once

#include <functional>

#include "hotspot/java_heap.h"

namespace vmscope::hotspot {

/// The JVM's list of JavaThreads, read from outside while threads start and end.
class JavaThreads {
 public:
  explicit JavaThreads(const Vm& vm);

  /// Calls `visit(thread, tid)` for each JavaThread, newest first, until it returns false.
  /// The id is that of the JVM's own pid namespace.
  void for_each(const std::function<bool(uint64_t thread, uint32_t tid)>& visit) const;

  /// `Thread.getName()`. Nothing if `thread` is no longer the one with that id, has no Thread object yet, or
  /// its name was being moved.
  std::optional<std::string> name_of(uint64_t thread, uint32_t tid);

 private:
  uint32_t tid_of(uint64_t thread) const { return vm_.read(vm_.read(thread, os_thread_), tid_); }
  std::optional<std::string> read_name(uint64_t thread) const;

  const Vm& vm_;
  Field os_thread_, tid_, object_;
  bool object_is_handle_;
  std::optional<JavaHeap> heap_;
  std::optional<uint64_t> name_field_;
};

}  // namespace vmscope::hotspot
