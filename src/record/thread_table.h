#pragma once

#include "hotspot/java_threads.h"
#include "hotspot/unwinder.h"
#include "os/thread_ids.h"
#include "record/batch.h"

namespace vmscope::record {

/// Keeps the profile's threads: one for each thread that has a sample, under its latest name.
/// That is `Thread.getName()`; for a thread that ended before it could be read, the kernel's 15 bytes of it.
class ThreadTable {
 public:
  /// `main_thread` is the id of the thread that created the VM, or 0.
  ThreadTable(const hotspot::Vm& vm, os::ThreadIds& ids, model::Profile& profile, uint32_t main_thread);

  model::ThreadId note_sample(uint32_t tid, const hotspot::Unwinder::Result& result);
  /// Call after each batch's samples. With `last`, looks at every name once more.
  void update(std::span<const Batch::ThreadNews> news, bool last);

  /// Those whose name or kind has changed since the last call.
  std::vector<model::ThreadId> take_changed() { return std::exchange(changed_, {}); }

 private:
  struct Live {
    std::optional<model::ThreadId> id;
    model::StackId stack{};  ///< One of its samples.
    bool runs_java = false;
    uint64_t java_thread = 0;
    std::optional<std::string> java_name;
    std::string kernel_name;
    Nanos next_look{};
    Nanos look_period{};
    bool due = false;
  };

  void find_java_threads();
  void look_at(uint32_t tid, Live& thread);
  void publish(const Live& thread);

  const hotspot::Vm& vm_;
  os::ThreadIds& ids_;
  model::Profile& profile_;
  hotspot::JavaThreads java_threads_;
  std::string process_name_;
  boost::unordered_flat_map<uint32_t, Live> live_;
  std::vector<uint32_t> due_;
  std::vector<model::ThreadId> changed_;
  Nanos now_{};
};

}  // namespace vmscope::record
