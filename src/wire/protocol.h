#pragma once

// The whole contract between an agent and the recorder: the agent's options, the messages on their socket,
// and the layout of the ring that they share. Any change to it needs a new kVersion.
//
// The recorder listens on a Unix SOCK_SEQPACKET socket. The agent connects, and sends a Hello with two
// descriptors: the ring, a memfd sealed against resizing, and its own /proc/self/mem. It samples until the
// socket closes, so the death of the recorder stops it too.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace vmscope::wire {

constexpr uint32_t kVersion = 2;

/// The agent's option string, for printf and scanf alike: version, timer interval in ns, ring capacity in
/// bytes, whether every thread gets a timer (1) or only those that the recorder names (0), and whether to
/// send CodeNotices. The path of the socket follows.
constexpr const char* kOptionsFormat = "%u,%lu,%lu,%u,%u,";

/// An option string that starts no recording. The signature of a class to retransform follows.
constexpr const char* kRetransformPrefix = "retransform:";
enum class RetransformResult : int { kDone = 0, kNoSuchClass = 10, kRefused = 11 };

/// What Agent_OnAttach returns.
enum class StartResult : int {
  kStarted = 0,
  kWrongVersion = 1,
  kBusy = 2,          ///< Another recorder is connected.
  kNoSocket = 3,      ///< It could not connect.
  kNoResources = 4,   ///< It could not create the ring or its thread.
  kNoFreeSignal = 5,  ///< The application handles every signal that the timers could use.
};

enum class MessageType : uint32_t {
  kHello = 1,     ///< From the agent, first.
  kWake = 2,      ///< From the agent: the ring has passed its watermark.
  kExiting = 3,   ///< From the agent: the process waits briefly for the socket to close, then is gone.
  kArmTimer = 4,  ///< From the recorder: sample `tid` with a timer, or every thread if it is 0.
  kEndLog = 5,    ///< From the recorder, with a path after it: end that log of the JVM's with the recording.
};
constexpr size_t kLongestMessageText = 100;

struct Message {
  MessageType type;
  uint32_t version = kVersion;
  uint32_t tid = 0;             ///< In a Hello, the main thread if the VM is being created, else 0.
  uint64_t time_ns = 0;         ///< In a Hello, CLOCK_MONOTONIC just before sampling began.
  uint64_t process_cpu_ns = 0;  ///< In a Hello, the process's CPU time at that moment.
};

/// The start of the shared memory. The records' space follows at kRingDataOffset; its size is a power of
/// two. Positions count bytes since the start and never wrap.
struct RingHeader {
  alignas(64) std::atomic<uint64_t> reserved;  ///< Advanced by writers.
  alignas(64) std::atomic<uint64_t> consumed;  ///< Advanced by the recorder.
  alignas(64) std::atomic<uint64_t> dropped;   ///< Samples that found the ring full.
  std::atomic<uint64_t> threads_sampled;       ///< Counts each thread's first sample.
  std::atomic<uint64_t> threads_without_timer;
  std::atomic<uint64_t> signal_lost;   ///< Not 0: the application took the last usable signal.
  std::atomic<uint64_t> follows_code;  ///< Not 0: CodeNotices are sent.
};
static_assert(std::atomic<uint64_t>::is_always_lock_free);

constexpr size_t kRingDataOffset = 4096;
constexpr size_t kMinRingCapacity = size_t{1} << 12;
constexpr size_t kMaxRingCapacity = size_t{1} << 30;
constexpr size_t kRecordAlignment = 64;

enum class RecordType : uint32_t {
  kPadding = 0,  ///< Fills the end of the ring, so that no record wraps.
  kCpuSample = 1,
  kThreadEnd = 2,
  kCodeLoad = 3,  ///< This and the next two are CodeNotices.
  kCodeUnload = 4,
  kStub = 5,
  kThreadStart = 6,
};

/// A record is whole once its `stamp` is `stamp_for` its position. Old bytes at that place cannot pass for
/// one, so the recorder never has to clear what it has read.
struct RecordHeader {
  std::atomic<uint64_t> stamp;
  RecordType type;
  uint32_t payload_size;
};

constexpr uint64_t stamp_for(uint64_t position) {
  return position ^ 0xA5C3'96E1'7B2D'4F81;
}

constexpr uint64_t record_size(uint64_t payload_size) {
  return (sizeof(RecordHeader) + payload_size + kRecordAlignment - 1) & ~(kRecordAlignment - 1);
}

/// The rest of the payload is the stack, from the stack pointer up. It is empty when the thread was not on
/// its own stack.
struct CpuSample {
  uint64_t time_ns;    ///< CLOCK_MONOTONIC.
  uint64_t weight_ns;  ///< The CPU time that the sample stands for.
  uint32_t tid;        ///< In the target's pid namespace.
  uint32_t handler_ns;
  uint64_t stack_is_cut;
  uint64_t registers[17];  ///< The first entries of the signal context's gregs: REG_R8 to REG_RIP.
};

/// For a stub, the rest of the payload is its name.
struct CodeNotice {
  uint64_t time_ns;
  uint64_t address;
  uint64_t size;
  uint64_t method_id;  ///< For kCodeLoad, the jmethodID.
};

/// For kThreadStart and kThreadEnd.
struct ThreadNotice {
  uint64_t time_ns;
  uint32_t tid;
  char name[16];  ///< The kernel's name for it, padded with NULs; empty at its start, or if its end was
                  ///< noticed late.
};

}  // namespace vmscope::wire
