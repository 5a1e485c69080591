#pragma once

#include <string>
#include <vector>

#include "machine/snapshot.h"
#include "os/clock.h"
#include "wire/protocol.h"

namespace vmscope::record {

/// What the engines have captured since they were last read. Thread ids are the target's own.
struct Batch {
  struct Sample {
    uint32_t tid;

    Nanos weight;
    bool from_timer;
  };
  struct ThreadNews {
    enum class Kind { kStarted, kNamed, kEnded };

    uint32_t tid;
    Kind kind;
    Nanos time;               ///< By os::now(). Not for kNamed.
    std::string kernel_name;  ///< Empty if unknown.
  };

  struct CodeNotice {
    wire::RecordType type;
    Nanos time;
    uint64_t address;
    uint64_t size;
    uint64_t method_id;
    std::string name;  ///< Of a stub.
  };

  std::vector<Sample> samples;
  /// One for each sample. Their stacks lie in the rings, until those are released.
  std::vector<machine::Snapshot> snapshots;
  std::vector<ThreadNews> thread_news;
  std::vector<CodeNotice> code_notices;

  void clear() {
    samples.clear();
    snapshots.clear();
    thread_news.clear();
    code_notices.clear();
  }
};

}  // namespace vmscope::record
