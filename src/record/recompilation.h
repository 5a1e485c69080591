#pragma once

#include <map>

#include "hotspot/code/inlining_log.h"
#include "hotspot/methods.h"
#include "model/profile.h"
#include "record/recorder.h"
#include "record/vm_log.h"

namespace vmscope::record {

/// `--recompile`: has the JVM discard some methods' code, so that it compiles them again with precise debug
/// information, and logs why it inlines what.
class Recompilation {
 public:
  /// Throws Error if there is no agent that follows the JIT.
  Recompilation(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink* agent,
                model::Profile& profile, const Settings& settings,
                std::function<void(const std::string&)> note);

  void note_sample(uint64_t pc);
  /// Once a few samples are in, discards the code of those `methods` that are meant. Later calls read the
  /// log.
  void step(hotspot::Methods& methods, bool last);

 private:
  /// Their names within the JVM, by their addresses.
  using Classes = std::map<uint64_t, std::string>;

  Classes find_classes(hotspot::Methods& methods) const;
  std::optional<std::string> objection(const Classes& classes, hotspot::Methods& methods) const;
  void start_log();
  void discard_code(const Classes& classes);

  const hotspot::Jvm& jvm_;
  const hotspot::Vm& vm_;
  const AgentLink* agent_;
  const model::Frames& frames_;
  std::string wanted_;
  std::function<void(const std::string&)> note_;
  hotspot::InliningLog decisions_;
  std::optional<VmLog> log_;
  bool is_forced_;
  Nanos begin_at_;
  std::vector<uint64_t> sampled_pcs_;
  bool has_begun_ = false;
};

}  // namespace vmscope::record
