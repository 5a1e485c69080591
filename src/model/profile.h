#pragma once

#include <string>
#include <vector>

#include "model/code_map.h"
#include "model/frames.h"
#include "model/stacks.h"
#include "model/thread_dump.h"
#include "model/thread_events.h"
#include "os/clock.h"

namespace vmscope::model {

/// What a thread is for. The numbers are stored in recordings.
enum class ThreadKind : uint8_t {
  kApplication = 0,  ///< Runs the program's own language.
  kCompiler = 1,
  kGc = 2,
  kVm = 3,      ///< The VM's other services.
  kNative = 4,  ///< Not known to the VM.
};
constexpr ThreadKind kLastThreadKind = ThreadKind::kNative;

struct Thread {
  uint32_t os_id = 0;  ///< As the target sees it. The kernel reuses these, so two threads may share one.
  std::string name;    ///< From the target: it may be any bytes.
  ThreadKind kind{};

  bool operator==(const Thread&) const = default;
};

/// An instruction of a compilation. False for none.
struct CodePlace {
  static constexpr CompilationId kNowhere{UINT32_MAX};

  CompilationId compilation = kNowhere;
  uint32_t offset = 0;

  explicit operator bool() const { return compilation != kNowhere; }
  bool operator==(const CodePlace&) const = default;
};

struct CpuSample {
  Nanos time{};    ///< Since the start of the profile. Samples are only roughly in order.
  Nanos weight{};  ///< The CPU time that this sample stands for. Sum this; never count samples.
  ThreadId thread{};
  StackId stack{};
  /// With the `jit` event, if the thread was in a compilation's own code: the instruction that it would have
  /// run next.
  CodePlace place;

  bool operator==(const CpuSample&) const = default;
};

/// What was recorded, and how. Holds no program argument, `-D` value or environment variable.
struct Origin {
  uint32_t pid = 0;
  std::string host;
  std::string program;  ///< The main class, module or jar.
  std::string runtime;  ///< `OpenJDK 64-Bit Server VM 21.0.10`
  std::string engine;   ///< `timer` or `perf`
  Nanos start{};        ///< Since the Unix epoch.
  Nanos cpu_interval{};

  bool operator==(const Origin&) const = default;
};

/// Running totals since the start of the profile.
struct Totals {
  Nanos duration{};
  Nanos process_cpu{};        ///< By the kernel's count. What exceeds the samples' weights is not covered.
  uint64_t lost_samples = 0;  ///< Taken or due, but not stored.

  bool operator==(const Totals&) const = default;
};

/// Everything known about one run of one process. Readers and the recorder fill it; analyses only read it.
struct Profile {
  Origin origin;
  Totals totals;
  Frames frames;
  Stacks stacks;
  Table<ThreadId, Thread> threads;
  std::vector<CpuSample> cpu_samples;
  CodeMap code;
  ThreadActivity activity;
  std::vector<ThreadDump> dumps;
  /// Sentences that a reader of the results must see: what was not recorded or not read, and why.
  std::vector<std::string> notes;
};

}  // namespace vmscope::model
