#pragma once

#include "hotspot/java_heap.h"
#include "model/code_map.h"

namespace vmscope::hotspot {

model::JitSetup read_jit_setup(const Vm& vm, const JavaHeap& heap);

}  // namespace vmscope::hotspot
