#pragma once

#include "hotspot/code/machine_code_reader.h"

namespace vmscope::hotspot {

/// Turns compiled methods into the model's rows. Construct it only once the VM has a heap and has loaded
/// String. The caller must check that a blob has not been freed while it was being read.
class CompilationReader {
 public:
  /// Throws Error if the JVM's layout is not understood.
  CompilationReader(const Vm& vm, CodeCache& code_cache, Unwinder& unwinder, const model::Frames& frames);

  const model::JitSetup& setup() const { return setup_; }

  /// Both give nothing for a blob that is not yet filled in, or whose methods cannot be named just now.
  std::optional<model::Compilation> read(const CodeBlob& blob);
  std::optional<model::MachineCode> read_machine_code(const CodeBlob& blob);

 private:
  std::optional<InlineTree> read_tree(const CodeBlob& blob) const;

  const Vm& vm_;
  Methods& methods_;
  JavaHeap heap_;
  model::JitSetup setup_;
  DebugInfo::Layout debug_layout_;
  OperandNames names_;
  MachineCodeReader machine_code_;
  Field oop_map_count_;
};

}  // namespace vmscope::hotspot
