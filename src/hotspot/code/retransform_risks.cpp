#include "hotspot/code/retransform_risks.h"

#include <map>

#include "hotspot/debug_info.h"

namespace vmscope::hotspot {
namespace {

/// Whether it has a `goto` that leads back. An operand that looks like one is rare.
bool has_loop(const Vm& vm, const Method& method) {
  constexpr uint8_t kGoto = 0xA7;
  std::vector<uint8_t> code(method.bytecode_size);
  vm.memory().read(method.bytecodes, std::as_writable_bytes(std::span(code)));
  for (size_t at = 0; at + 2 < code.size(); ++at) {
    const auto distance = static_cast<int16_t>(code[at + 1] << 8 | code[at + 2]);
    if (code[at] == kGoto && distance < 0 && static_cast<size_t>(-distance) <= at) return true;
  }
  return false;
}

}  // namespace

uint64_t holder_of(const Vm& vm, const Method& method) {
  return vm.read(method.pool, vm.structs().field({"ConstantPool::_pool_holder"}));
}

bool would_lose_parameter_names(const Vm& vm, uint64_t klass) {
  const VmStructs& structs = vm.structs();
  // The oldest update of 17 that is known to keep them.
  constexpr uint64_t kSoundUpdate = 21;
  if (vm.feature_version() >= 21 ||
      (vm.feature_version() == 17 &&
       vm.read(structs.field({"Abstract_VM_Version::_vm_security_version"})) >= kSoundUpdate)) {
    return false;
  }
  const uint64_t methods = vm.read(klass, structs.field({"InstanceKlass::_methods"}));
  const uint64_t count =
      std::min<uint64_t>(vm.read(methods, structs.field({"Array<int>::_length"})), UINT16_MAX);
  for (uint64_t i = 1; i <= count; ++i) {
    const uint64_t method = vm.memory().read(methods + i * sizeof(uint64_t)).value_or(0);
    const uint64_t flags = vm.read(vm.read(method, structs.field({"Method::_constMethod"})),
                                   structs.field({"ConstMethod::_flags"}));
    if ((flags & structs.constant({"ConstMethod::_has_method_parameters"})) != 0) return true;
  }
  return false;
}

std::vector<Method> tight_running_loops(const Vm& vm, Methods& methods,
                                        std::span<const uint64_t> sampled_pcs) {
  constexpr size_t kSmallestShare = 10;  // One in this many.
  CodeCache code_cache(vm);
  std::map<uint64_t, size_t> samples;
  for (const uint64_t pc : sampled_pcs) {
    const auto blob = code_cache.read_blob(pc);
    if (blob && blob->compiled && blob->compiled->osr_bci >= 0 &&
        blob->compiled->state == CompiledMethod::State::kInUse)
      ++samples[blob->code.begin];
  }
  std::vector<Method> loops;
  for (const auto& [start, count] : samples) {
    const auto blob =
        count * kSmallestShare >= sampled_pcs.size() ? code_cache.read_blob(start) : std::nullopt;
    if (!blob || !blob->compiled) continue;
    const auto tree =
        DebugInfo(vm, DebugInfo::Layout(vm.structs()), *blob).inline_tree(blob->compiled->method);
    const bool has_inner_loop =
        tree && std::any_of(tree->nodes.begin() + 1, tree->nodes.end(), [&](const InlineTree::Node& node) {
          const Method* inlined = methods.find(node.method);
          return inlined != nullptr && has_loop(vm, *inlined);
        });
    if (const Method* method = methods.find(blob->compiled->method); method != nullptr && !has_inner_loop)
      loops.push_back(*method);
  }
  return loops;
}

}  // namespace vmscope::hotspot
