#pragma once

#include "hotspot/threads/thread_reader.h"

namespace vmscope::record {

/// Takes thread dumps from outside, with no safepoint. Their stacks and notes go to the profile.
class ThreadDumper {
 public:
  /// Throws Error if the JVM is too young to have threads, or they cannot be read reliably.
  ThreadDumper(const hotspot::Vm& vm, hotspot::Unwinder& unwinder, model::Profile& profile,
               hotspot::ThreadReader::Options options);

  /// A cycle of waiting threads is in it only if none of them ran while it was taken.
  model::ThreadDump take();

 private:
  model::ThreadDump read_once();
  void add_other_threads(model::ThreadDump& dump, std::span<const pid_t> tids);
  void note(const std::string& sentence);

  const hotspot::Vm& vm_;
  hotspot::Unwinder& unwinder_;
  model::Profile& profile_;
  hotspot::ThreadReader::Options options_;
  os::ThreadIds ids_;
  os::Schedules schedules_;
  hotspot::JavaThreads list_;
  boost::unordered_flat_set<uint64_t> read_;  // The JavaThreads of the latest reading.
};

}  // namespace vmscope::record
