#include "hotspot/idioms/routines.h"

#include <utility>

namespace vmscope::hotspot {

Routine routine_named(std::string_view name) {
  using enum Routine;
  // Parts of names, since the JDKs differ in what they put around them. The first match counts.
  constexpr std::pair<std::string_view, Routine> kParts[] = {
      {"UncommonTrap", kUncommonTrap},
      {"uncommon_trap", kUncommonTrap},
      {"deoptimize", kDeoptimize},
      {"predicate_failed", kFailedPredicate},
      {"throw_null_pointer", kThrowNull},
      {"throw_range_check", kThrowRange},
      {"throw_index", kThrowRange},
      {"throw_class_cast", kThrowType},
      {"throw_array_store", kThrowType},
      {"throw_incompatible_class", kThrowType},
      {"throw_div0", kThrowZero},
      {"rethrow", kUnwind},
      {"unwind_exception", kUnwind},
      {"handle_exception", kUnwind},
      {"forward_exception", kUnwind},
      {"forward exception", kUnwind},
      {"breakpoint", kHalt},
      {"debug64", kHalt},
      {"subtype_check", kSubtypeCheck},
      {"secondary_supers", kSubtypeCheck},
      {"is_instance_of", kSubtypeCheck},
      {"SharedRuntime::ldiv", kDivide},
      {"SharedRuntime::lrem", kDivide},
      {"SharedRuntime::frem", kDivide},
      {"SharedRuntime::drem", kDivide},
      {"new_instance", kAllocate},
      {"new_array", kAllocate},
      {"new_type_array", kAllocate},
      {"new_object_array", kAllocate},
      {"new_multi_array", kAllocate},
      {"multianewarray", kAllocate},
      {"monitor_locking", kLock},
      {"monitorenter", kLock},
      {"monitor_unlocking", kUnlock},
      {"monitorexit", kUnlock},
      {"entry_barrier", kEntryBarrier},
      {"barrier", kGcBarrier},
      {"Barrier", kGcBarrier},
      {"g1_wb_", kGcBarrier},
      {"ShenandoahRuntime", kGcBarrier},
      {"SafepointBlob", kSafepoint},
      {"counter_overflow", kCounterOverflow},
      {"_patching", kPatch},
  };
  for (const auto& [part, routine] : kParts) {
    if (name.find(part) != name.npos) return routine;
  }
  return kOther;
}

bool returns(Routine routine) {
  using enum Routine;
  switch (routine) {
    case kUncommonTrap:
    case kDeoptimize:
    case kFailedPredicate:
    case kThrowNull:
    case kThrowRange:
    case kThrowType:
    case kThrowZero:
    case kUnwind:
    case kHalt:
      return false;
    default:
      return true;
  }
}

}  // namespace vmscope::hotspot
