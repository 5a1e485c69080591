#pragma once

#include "hotspot/code/bytecodes.h"
#include "hotspot/frame_states.h"
#include "hotspot/interpreter.h"
#include "hotspot/methods.h"
#include "hotspot/site.h"
#include "hotspot/stub_names.h"
#include "machine/native_modules.h"

namespace vmscope::hotspot {

/// A blob, with its debug information if it is a compiled method.
struct GeneratedCode {
  CodeBlob blob;
  std::optional<DebugInfo> debug_info;
  FrameStates frame_states;
  bool was_checked_for_stale_positions = false;
};

/// Works out the Site of a pc. Gives nothing for an address that no frame can be at in that way.
class SiteBuilder {
 public:
  SiteBuilder(const Vm& vm, const CodeCache& code_cache, Methods& methods, model::Frames& frames)
      : vm_(vm),
        code_cache_(code_cache),
        methods_(methods),
        frames_(frames),
        interpreter_(vm),
        stub_names_(vm),
        bytecodes_(vm) {}

  std::optional<Site> build(GeneratedCode& code, uint64_t pc, Arrival arrival);
  std::optional<Site> build(machine::NativeModule& module, uint64_t pc, Arrival arrival);

 private:
  std::optional<Site> in_compiled_method(GeneratedCode& code, uint64_t pc, Arrival arrival);
  std::optional<Site> in_interpreter(uint64_t pc);
  std::optional<Site> in_stub(const CodeBlob& blob, uint64_t pc, Arrival arrival);
  void distrust_stale_positions(GeneratedCode& code);
  bool add_java_frames(Site& site, const InlineChain& chain, int tier, bool has_lines);
  void add_frame(Site& site, const model::Function& function, model::FrameKind kind);
  bool can_be_at(uint64_t pc, Arrival arrival) const;
  std::unique_ptr<machine::ExitPath> find_path(uint64_t pc, const machine::ExitPath::Search& search) const;

  const Vm& vm_;
  const CodeCache& code_cache_;
  Methods& methods_;
  model::Frames& frames_;
  Interpreter interpreter_;
  StubNames stub_names_;
  Bytecodes bytecodes_;
};

}  // namespace vmscope::hotspot
