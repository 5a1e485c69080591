#pragma once

#include <set>

#include "hotspot/code/inlining_log.h"
#include "hotspot/methods.h"
#include "model/profile.h"
#include "record/vm_log.h"

namespace vmscope::record {

/// `--recompile`: has the JVM discard some methods' code, so that it compiles them again with precise debug
/// information, and logs why it inlines what.
class Recompilation {
 public:
  /// Throws Error if there is no agent that follows the JIT.
  Recompilation(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink* agent,
                model::Profile& profile, std::string wanted, std::function<void(const std::string&)> note);

  /// The first call discards the code of those `methods` that have `wanted` in their names. Later ones read
  /// the log.
  void step(hotspot::Methods& methods, bool last);

 private:
  std::set<std::string> find_classes(hotspot::Methods& methods) const;
  void start_log();
  void discard_code(const std::set<std::string>& classes);

  const hotspot::Jvm& jvm_;
  const hotspot::Vm& vm_;
  const AgentLink* agent_;
  const model::Frames& frames_;
  std::string wanted_;
  std::function<void(const std::string&)> note_;
  hotspot::InliningLog decisions_;
  std::optional<VmLog> log_;
  bool has_begun_ = false;
};

}  // namespace vmscope::record
