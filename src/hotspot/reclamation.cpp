#include "hotspot/reclamation.h"

#include "hotspot/perf_data.h"

namespace vmscope::hotspot {

using namespace std::chrono_literals;

Reclamation::Reclamation(const Vm& vm)
    : vm_(vm),
      heap_(vm.structs().field({"Universe::_collectedHeap"})),
      collections_(vm.structs().field({"CollectedHeap::_total_collections"})),
      can_redefine_(vm.structs().field({"JvmtiExport::_can_hotswap_or_post_breakpoint"})) {
  // Code is freed by the sweeper up to JDK 19, then by the collector. Either counts a cycle as it begins.
  code_cycles_ = vm.local_symbol("_ZN14NMethodSweeper11_traversalsE");
  if (!code_cycles_) code_cycles_ = vm.local_symbol("_ZN9CodeCache9_gc_epochE");
}

void Reclamation::find_counters() {
  const uint64_t begin = vm_.read(vm_.structs().field({"PerfMemory::_start"}));
  const uint64_t end = vm_.read(vm_.structs().field({"PerfMemory::_top"}));
  std::string bytes(std::min<uint64_t>(end - begin, PerfData::kLargest), '\0');
  if (!vm_.memory().read(begin, std::as_writable_bytes(std::span(bytes)))) return;
  const PerfData counters(bytes);
  const auto own = counters.offset_of("java.cls.unloadedClasses");
  const auto shared = counters.offset_of("java.cls.sharedUnloadedClasses");
  if (own && shared) unload_counters_ = {begin + *own, begin + *shared};
}

/// The count rises before the classes' memory is freed.
std::optional<uint64_t> Reclamation::unloaded_classes() {
  // A VM that is starting has no counters yet, and with -XX:-UsePerfData it never will.
  if (!unload_counters_ && searches_left_ > 0) {
    --searches_left_;
    find_counters();
  }
  if (!unload_counters_) return std::nullopt;
  const auto values = vm_.memory().read_words(*unload_counters_);
  return values[0].value_or(0) + values[1].value_or(0);
}

bool Reclamation::methods_may_have_gone() {
  auto count = unloaded_classes();
  if (!count || vm_.read(can_redefine_) != 0) {
    // Classes are unloaded by collections. A redefined class's old methods may be freed at any safepoint.
    count = vm_.read(vm_.read(heap_), collections_) + os::now() / 1s;
  }
  // The last batch may have checked a dead method that was counted but not yet freed, hence two counts.
  const bool changed = count != earlier_counts_[0] || count != earlier_counts_[1];
  earlier_counts_ = {earlier_counts_[1], *count};
  return changed;
}

bool Reclamation::is_under_way() {
  const auto unloaded = unloaded_classes();
  const auto cycle = code_cycles_ ? vm_.memory().read(*code_cycles_) : std::nullopt;
  const Nanos now = os::now();
  if (std::exchange(last_unloaded_, unloaded) != unloaded) unloaded_at_ = now;
  if (std::exchange(last_cycle_, cycle) != cycle) cycle_at_ = now;
  // Neither gives enough warning: the sweeper can run all its cycles within a tenth of a second. But a JVM
  // that has just done it, or that we have only just met, may well do it soon.
  return !unloaded || !cycle || now - unloaded_at_ < 3s || now - cycle_at_ < 6s;
}

}  // namespace vmscope::hotspot
