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
  look();
  stable_since_ = {};
}

void Reclamation::find_counters() {
  const uint64_t begin = vm_.read(vm_.structs().field({"PerfMemory::_start"}));
  const uint64_t end = vm_.read(vm_.structs().field({"PerfMemory::_top"}));
  std::string bytes(std::min<uint64_t>(end - begin, PerfData::kLargest), '\0');
  if (!vm_.memory().read(begin, std::as_writable_bytes(std::span(bytes)))) return;
  const PerfData counters(bytes);
  std::array<uint64_t, 4> addresses{};
  const std::array names = {"loadedClasses", "sharedLoadedClasses", "unloadedClasses",
                            "sharedUnloadedClasses"};
  for (size_t i = 0; i < names.size(); ++i) {
    const auto offset = counters.offset_of(std::string("java.cls.") + names[i]);
    if (!offset) return;
    addresses[i] = begin + *offset;
  }
  class_counters_ = addresses;
}

/// A class is counted as loaded before it runs, and as unloaded before its memory is freed.
std::optional<Reclamation::ClassCounts> Reclamation::count_classes() {
  // A VM that is starting has no counters yet, and with -XX:-UsePerfData it never will.
  if (!class_counters_ && searches_left_ > 0) {
    --searches_left_;
    find_counters();
  }
  if (!class_counters_) return std::nullopt;
  const auto values = vm_.memory().read_words(*class_counters_);
  return ClassCounts{values[0].value_or(0) + values[1].value_or(0),
                     values[2].value_or(0) + values[3].value_or(0)};
}

Reclamation::News Reclamation::look() {
  // A concurrent collector frees the memory a while after it has counted the class.
  constexpr Nanos kLongestFreeing = 10s;
  const auto counts = count_classes();
  const auto before = std::exchange(looked_counts_, counts);
  // Without counts, any collection may have unloaded classes. A redefined class's old methods may be freed at
  // any safepoint.
  const bool is_uncounted = !counts || vm_.read(can_redefine_) != 0;
  const uint64_t collections = is_uncounted ? vm_.read(vm_.read(heap_), collections_) : 0;
  const bool has_collected = std::exchange(looked_collections_, collections) != collections;
  const Nanos now = os::now();
  const bool is_new_second = std::exchange(looked_at_, now) / 1s != now / 1s;

  const bool has_unloaded = counts ? before && counts->unloaded != before->unloaded : has_collected;
  if (has_unloaded) stable_since_ = now;
  const bool has_loaded = !counts || !before || counts->loaded != before->loaded;
  const bool may_reuse =
      stable_since_ != 0ns && now - stable_since_ < (counts ? kLongestFreeing : Nanos(200ms)) && has_loaded;
  return {has_unloaded || may_reuse || (is_uncounted && (has_collected || is_new_second)), stable_since_};
}

bool Reclamation::is_under_way() {
  const auto counts = count_classes();
  const auto unloaded = counts ? std::optional(counts->unloaded) : std::nullopt;
  const auto cycle = code_cycles_ ? vm_.memory().read(*code_cycles_) : std::nullopt;
  const Nanos now = os::now();
  if (std::exchange(last_unloaded_, unloaded) != unloaded) unloaded_at_ = now;
  if (std::exchange(last_cycle_, cycle) != cycle) cycle_at_ = now;
  // Neither gives enough warning: the sweeper can run all its cycles within a tenth of a second. But a JVM
  // that has just done it, or that we have only just met, may well do it soon.
  return !unloaded || !cycle || now - unloaded_at_ < 3s || now - cycle_at_ < 6s;
}

}  // namespace vmscope::hotspot
