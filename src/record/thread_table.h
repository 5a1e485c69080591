#pragma once

#include "hotspot/threads/java_threads.h"
#include "hotspot/unwinder.h"
#include "os/thread_ids.h"
#include "record/batch.h"

namespace vmscope::record {

/// Keeps the profile's threads: one for each thread that has a sample or an event, under its latest name.
/// That is `Thread.getName()`; for a thread that ended before it could be read, the kernel's 15 bytes of it.
class ThreadTable {
 public:
  /// `main_thread` is the id of the thread that created the VM, or 0.
  ThreadTable(const hotspot::Vm& vm, os::ThreadIds& ids, model::Profile& profile, uint32_t main_thread);

  model::ThreadId note_sample(uint32_t tid, const hotspot::Unwinder::Result& result);
  /// A virtual thread keeps the name of its first sample. One without a name is `virtual-ID`.
  model::ThreadId note_virtual_thread(uint64_t java_id, const std::string& name);
  /// For a thread that is found in the JVM's list, at that address.
  model::ThreadId note_java_thread(uint32_t tid, uint64_t address);
  /// From now on, adds starts, ends and new names to the profile's events. `start` is the profile's.
  void record_events(Nanos start);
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
    std::optional<Nanos> started;  ///< Until that event is stored, with the thread's first name.
  };

  Live& listed(uint32_t tid);
  void make_due(uint32_t tid, Live& thread);
  void add_event(model::ThreadEvent::Kind kind, const Live& thread, Nanos time);
  void find_java_threads();
  void look_at(uint32_t tid, Live& thread, bool is_final);
  void publish(Live& thread, bool is_final);

  const hotspot::Vm& vm_;
  os::ThreadIds& ids_;
  model::Profile& profile_;
  hotspot::JavaThreads java_threads_;
  std::string process_name_;
  boost::unordered_flat_map<uint32_t, Live> live_;
  boost::unordered_flat_map<uint64_t, model::ThreadId> virtual_;
  std::vector<uint32_t> due_;
  std::vector<model::ThreadId> changed_;
  Nanos now_{};
  std::optional<Nanos> events_start_;
  Nanos next_round_{};
};

}  // namespace vmscope::record
