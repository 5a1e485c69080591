#include "hotspot/code/jit_setup.h"

namespace vmscope::hotspot {
namespace {

std::string collector_of(const Vm& vm) {
  constexpr std::array<std::pair<const char*, const char*>, 6> kByFlag = {{{"UseG1GC", "G1"},
                                                                           {"UseZGC", "ZGC"},
                                                                           {"UseShenandoahGC", "Shenandoah"},
                                                                           {"UseParallelGC", "Parallel"},
                                                                           {"UseConcMarkSweepGC", "CMS"},
                                                                           {"UseEpsilonGC", "Epsilon"}}};
  for (const auto& [flag, name] : kByFlag) {
    if (vm.flag(flag) == true) return name;
  }
  return "Serial";  // JDK 8 sets no flag when it falls back to this one.
}

std::vector<std::string> trap_reasons(const VmStructs& structs) {
  constexpr int64_t kMostReasons = 64;
  std::vector<std::string> reasons(
      std::clamp<int64_t>(structs.constant({"Deoptimization::Reason_LIMIT"}), 0, kMostReasons));
  for (const auto& [name, number] : structs.constants_after("Deoptimization::Reason_")) {
    if (!name.ends_with("LIMIT") && static_cast<uint64_t>(number) < reasons.size()) reasons[number] = name;
  }
  return reasons;
}

}  // namespace

model::JitSetup read_jit_setup(const Vm& vm, const JavaHeap& heap) {
  const VmStructs& structs = vm.structs();
  const auto in_tlab = [&](std::string_view field) {
    return static_cast<uint32_t>(structs.offset_of({"Thread::_tlab"}) + structs.offset_of({field}));
  };
  const uint32_t max_inline_size = vm.number_flag("MaxInlineSize").value_or(0);
  return {.collector = collector_of(vm),
          .feature_version = static_cast<uint32_t>(vm.feature_version()),
          .compressed_references = vm.flag("UseCompressedOops") == true,
          .compressed_classes = vm.flag("UseCompressedClassPointers") != false,
          .compact_headers = vm.flag("UseCompactObjectHeaders") == true,
          .array_length_offset = static_cast<uint32_t>(heap.array_length_offset()),
          .tlab_top_offset = in_tlab("ThreadLocalAllocBuffer::_top"),
          .tlab_end_offset = in_tlab("ThreadLocalAllocBuffer::_end"),
          .max_inline_size = max_inline_size,
          .freq_inline_size = vm.number_flag("FreqInlineSize").value_or(0),
          .inline_small_code = vm.number_flag("InlineSmallCode").value_or(0),
          .max_inline_level = vm.number_flag("MaxInlineLevel").value_or(0),
          .c1_max_inline_size = vm.number_flag("C1MaxInlineSize").value_or(max_inline_size),
          .trap_reasons = trap_reasons(structs)};
}

}  // namespace vmscope::hotspot
