#pragma once

#include <deque>
#include <map>

#include "hotspot/code/compilation_reader.h"
#include "hotspot/code/trap_counters.h"

namespace vmscope::hotspot {

/// Keeps a model::CodeMap up to date with the JVM's code cache. Rows may be taken out of the map at any time.
///
/// It surveys the cache now and then, which is all that it needs. Notices from an agent add exact times, and
/// code that does not live until the next survey.
///
/// In each step, call `loaded`, `unloaded` and `survey` before the unwinder's batch, and the rest after it:
/// only code that is older than that batch can be named from what the unwinder remembers of methods.
class CodeTracker {
 public:
  /// `wanted` is a part of the names of methods whose machine code is kept even if it has no sample.
  CodeTracker(const Vm& vm, Unwinder& unwinder, model::Profile& profile, std::optional<std::string> wanted,
              bool vm_is_new);

  /// False while the VM is starting. No other member may be called until it is true. Throws Error if the
  /// JVM's layout is not understood.
  bool is_ready();

  /// Here and below, times count from the start of the profile.
  struct Load {
    uint64_t address = 0;
    uint64_t size = 0;  ///< With or without the method's stubs, as the JDK has it.
    uint64_t method_id = 0;
    Nanos time{};
  };

  /// `is_latest` is false if there is already a later notice for the address.
  void loaded(const Load& load, bool is_latest, Nanos now);
  void unloaded(uint64_t address, Nanos time);
  void generated(model::Stub stub) { notice(std::move(stub)); }
  void survey(Nanos time);

  /// Only as good as the notices. Its times count from the start of the profile too.
  CodePast past_of(const CodeBlob& blob, Nanos time);

  /// For a sample that the unwinder has found in compiled code. That code is kept from its first few samples
  /// on.
  model::CodePlace place_of(uint64_t pc, int32_t compile_id, Nanos time);
  /// Reads compilations that have been noticed, until the clock reaches `deadline`. False if some are left.
  bool catch_up(Nanos deadline);
  void count_traps(Nanos time);
  /// Counts what is still unread as missed.
  void finish();

 private:
  struct Known {
    uint64_t end = 0;
    int32_t compile_id = 0;
    std::optional<Nanos> created, retired;
    std::optional<model::CompilationId> id;  ///< Nothing until it has been read.
    bool has_machine_code = false;
    uint32_t samples = 0;
    uint32_t last_survey = 0;
  };
  using KnownByStart = std::map<uint64_t, Known>;
  struct KnownStub {
    uint32_t row = 0;
    std::optional<uint32_t> last_survey;  ///< Nothing for a routine within a blob.
  };
  struct Waiting {
    CodeBlob blob;
    int attempts = 0;
  };
  /// What has been read, but not yet confirmed to be the blob's.
  struct Draft {
    CodeBlob blob;
    std::optional<model::Compilation> compilation;
    std::optional<model::MachineCode> machine_code;
    int attempts = 0;
  };

  KnownByStart::iterator find(uint64_t address, int32_t compile_id);
  Known* notice(const CodeBlob& blob, std::optional<Nanos> created, Nanos time);
  KnownStub& notice(model::Stub stub);
  KnownByStart::iterator forget(KnownByStart::iterator known, Nanos time);
  void vacate(AddressRange range, Nanos time);
  KnownByStart::iterator first_overlapping(AddressRange range);
  Draft read(CodeBlob blob, const Known& known, bool is_sampled);
  void commit(std::vector<Draft> drafts);

  const Vm& vm_;
  Unwinder& unwinder_;
  const model::Frames& frames_;
  model::CodeMap& map_;
  std::optional<std::string> wanted_;
  bool vm_is_new_;
  CodeCache code_cache_;
  StubNames stub_names_;
  std::optional<CompilationReader> reader_;
  std::optional<TrapCounters> traps_;

  KnownByStart known_;
  std::deque<std::pair<AddressRange, Nanos>>
      vacated_;  // Lately, with the latest time at which that can have been.
  std::deque<Waiting> waiting_;
  std::vector<Waiting> retries_;                                               // Wait until the next step.
  boost::unordered_flat_map<std::pair<uint64_t, uint32_t>, KnownStub> stubs_;  // By start and size.
  uint32_t stub_count_ = 0;
  uint32_t compilation_count_ = 0;
  uint32_t survey_count_ = 0;
  uint32_t sampled_count_ = 0;  // Of compilations.
};

}  // namespace vmscope::hotspot
