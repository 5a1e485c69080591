#include "hotspot/code/compilation_reader.h"

#include "hotspot/code/jit_setup.h"

namespace vmscope::hotspot {

CompilationReader::CompilationReader(const Vm& vm, CodeCache& code_cache, Unwinder& unwinder,
                                     const model::Frames& frames)
    : vm_(vm),
      methods_(unwinder.methods()),
      heap_(vm),
      setup_(read_jit_setup(vm, heap_)),
      debug_layout_(vm.structs()),
      names_(vm, heap_, code_cache, unwinder, frames, setup_.collector),
      machine_code_(vm, heap_, methods_, names_),
      oop_map_count_(vm.structs().field({"ImmutableOopMapSet::_count", "OopMapSet::_om_count"})) {}

std::optional<InlineTree> CompilationReader::read_tree(const CodeBlob& blob) const {
  const CompiledMethod& compiled = *blob.compiled;
  if (compiled.is_native) return InlineTree{.nodes = {{.method = compiled.method}}};
  return DebugInfo(vm_, debug_layout_, blob).inline_tree(compiled.method);
}

std::optional<model::Compilation> CompilationReader::read(const CodeBlob& blob) {
  const CompiledMethod& compiled = *blob.compiled;
  const auto tree = read_tree(blob);
  if (!tree) return std::nullopt;
  // Each safepoint has one entry and one oop map. No flag tells whether the JIT made entries beyond those:
  // it also does while any agent listens for compiled methods.
  const bool is_precise =
      compiled.is_native || tree->positions.size() > vm_.read(compiled.oop_maps, oop_map_count_);
  model::Compilation compilation{
      .compile_id = static_cast<uint32_t>(compiled.compile_id),
      .tier = static_cast<uint32_t>(std::clamp<int>(compiled.tier, 0, model::Compilation::kTopTier)),
      .osr_bci = compiled.osr_bci >= 0 ? std::optional<uint32_t>(compiled.osr_bci) : std::nullopt,
      .is_precise = is_precise,
      .start = blob.code.begin,
      .size = static_cast<uint32_t>(blob.code.size())};
  compilation.scopes.reserve(tree->nodes.size());
  for (const InlineTree::Node& node : tree->nodes) {
    const Method* method = methods_.find(node.method);
    if (method == nullptr) return std::nullopt;
    compilation.scopes.push_back({method->row, node.caller, node.bci});
  }
  return compilation;
}

std::optional<model::MachineCode> CompilationReader::read_machine_code(const CodeBlob& blob) {
  const auto tree = read_tree(blob);
  return tree ? machine_code_.read(blob, *tree) : std::nullopt;
}

}  // namespace vmscope::hotspot
