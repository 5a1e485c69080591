#include "hotspot/forwarding.h"

#include <bit>

namespace vmscope::hotspot {
namespace {

constexpr uint64_t kWord = sizeof(uint64_t);

/// ZGC's, for its forwarding tables.
uint32_t hash(uint32_t key) {
  key = ~key + (key << 15);
  key ^= key >> 12;
  key += key << 2;
  key ^= key >> 4;
  key *= 2057;
  return key ^ key >> 16;
}

/// Generational ZGC sets one of bits 12 to 15, and the address begins just above it. Its number has a bit for
/// each generation, which flips whenever that starts to move objects.
constexpr int kFirstRemappedBit = 12;
int remapped_number(uint64_t colored) {
  return std::countr_zero(colored >> kFirstRemappedBit | 0x10);
}

}  // namespace

Forwarding::Forwarding(const Vm& vm) : vm_(vm) {
  if (vm.flag("UseShenandoahGC") == true) scheme_ = Scheme::kInHeader;
  if (vm.flag("UseZGC") != true) return;
  scheme_ = Scheme::kUnknown;
  const VmStructs& structs = vm.structs();
  // Before JDK 17, too little is described.
  if (!structs.find("ZGlobalsForVMStructs::_ZAddressOffsetMask")) return;
  if (vm.flag("ZGenerational") != false && structs.find("ZGlobalsForVMStructs::_ZPointerLoadGoodMask")) {
    find_generation_tables();
  } else {
    find_single_table(structs.find("XHeap::_forwarding_table") ? "X" : "Z");
  }
}

void Forwarding::find_table_layout(const std::string& prefix) {
  const VmStructs& structs = vm_.structs();
  const std::string globals = prefix + "GlobalsForVMStructs::_";
  const uint64_t instance = vm_.read(structs.field({globals + "instance_p"}));
  offset_mask_ = vm_.memory()
                     .read(vm_.read(instance, structs.field({globals + prefix + "AddressOffsetMask"})))
                     .value_or(0);
  good_mask_ = vm_.read(instance, structs.field({globals + prefix + "PointerLoadGoodMask",
                                                 globals + prefix + "AddressGoodMask"}));
  forwarding_size_ = structs.size_of({prefix + "Forwarding"});
  page_start_ = {structs.offset_of({prefix + "Forwarding::_virtual"}), kWord};
  alignment_shift_ = {structs.offset_of({prefix + "Forwarding::_object_alignment_shift"}), kWord};
  entry_count_ = {structs.offset_of({prefix + "Forwarding::_entries"}), kWord};
}

void Forwarding::find_single_table(const std::string& prefix) {
  const VmStructs& structs = vm_.structs();
  find_table_layout(prefix);
  const uint64_t heap = vm_.read(structs.field({"Universe::_collectedHeap"})) +
                        structs.offset_of({prefix + "CollectedHeap::_heap"});
  tables_[0] = vm_.read(heap + structs.offset_of({prefix + "Heap::_forwarding_table"}),
                        structs.field({prefix + "GranuleMapForForwarding::_map"}));
  scheme_ = Scheme::kColored;
}

void Forwarding::find_generation_tables() {
  const VmStructs& structs = vm_.structs();
  find_table_layout("Z");
  const uint64_t page_table = vm_.read(structs.field({"Universe::_collectedHeap"})) +
                              structs.offset_of({"ZCollectedHeap::_heap"}) +
                              structs.offset_of({"ZHeap::_page_table"});
  const std::array symbols = {"_ZN11ZGeneration6_youngE", "_ZN11ZGeneration4_oldE"};
  for (size_t i = 0; i < symbols.size(); ++i) {
    // A generation is not described. Its table follows its pointer to the heap's page table.
    const uint64_t generation = vm_.memory().read(vm_.local_symbol(symbols[i]).value_or(0)).value_or(0);
    const auto words =
        vm_.memory().read<std::array<uint64_t, 8>>(generation).value_or(std::array<uint64_t, 8>());
    const auto* before = std::ranges::find(words, page_table);
    if (before != words.end())
      tables_[i] = vm_.read(generation + (before - words.begin() + 1) * kWord,
                            structs.field({"ZGranuleMapForForwarding::_map"}));
  }
  // Without the tables, the colours can still be taken off.
  scheme_ = Scheme::kGenerational;
}

/// Nothing if the object has not been moved.
std::optional<uint64_t> Forwarding::look_up(uint64_t table, uint64_t address) const {
  constexpr int kGranuleShift = 21;
  constexpr int kFromShift = 46;
  constexpr int kMostProbes = 256;
  const uint64_t offset = address & offset_mask_;
  const uint64_t forwarding =
      table != 0 ? vm_.memory().read(table + (offset >> kGranuleShift) * kWord).value_or(0) : 0;
  if (forwarding == 0) return std::nullopt;
  const RemoteObject page(vm_.memory(), forwarding, forwarding_size_);
  const uint64_t from = (offset - page[page_start_]) >> page[alignment_shift_] % 64;
  // An entry has the object's index in its old page, its new offset, and a bit that says that it is in use.
  for (uint64_t i = hash(static_cast<uint32_t>(from)), last = i + kMostProbes; i < last; ++i) {
    const uint64_t entry =
        vm_.memory().read(forwarding + forwarding_size_ + (i & (page[entry_count_] - 1)) * kWord).value_or(0);
    if ((entry & 1) == 0) break;
    if (entry >> kFromShift == from)
      return (address & ~offset_mask_) | (entry & ((uint64_t{1} << kFromShift) - 1)) >> 1;
  }
  return std::nullopt;
}

uint64_t Forwarding::of_stored_reference(uint64_t reference) const {
  if (reference == 0) return 0;
  if (scheme_ == Scheme::kInHeader) {
    constexpr uint64_t kForwarded = 3;
    const uint64_t header = vm_.memory().read(reference).value_or(0);
    return (header & kForwarded) == kForwarded && header != kForwarded ? header - kForwarded : reference;
  }
  if (scheme_ == Scheme::kColored) {
    // Each colour is a view of the same memory. One of them is taken for all, so that addresses compare.
    const uint64_t remapped = (offset_mask_ + 1) << 2;
    const bool is_current = (reference & (remapped | vm_.memory().read(good_mask_).value_or(0))) != 0;
    const uint64_t address = (reference & offset_mask_) | remapped;
    return is_current ? address : look_up(tables_[0], address).value_or(address);
  }
  if (scheme_ != Scheme::kGenerational) return reference;
  const int color = remapped_number(reference);
  const uint64_t address = reference >> (kFirstRemappedBit + color + 1);
  int flipped = color ^ remapped_number(vm_.memory().read(good_mask_).value_or(0));
  // A page that the old generation has left may since have been one of the young. A reference from old to old
  // that has missed flips of both has both its remembered bits set.
  constexpr uint64_t kRememberedBits = 0x30;
  if (flipped == 3 && (reference & kRememberedBits) == kRememberedBits) flipped = 2;
  for (size_t generation = 0; generation < tables_.size() && address != 0; ++generation) {
    if (const auto moved =
            (flipped >> generation & 1) != 0 ? look_up(tables_[generation], address) : std::nullopt)
      return *moved;
  }
  return address;
}

uint64_t Forwarding::of_frame_reference(uint64_t reference, uint64_t thread) const {
  if (scheme_ != Scheme::kGenerational) return of_stored_reference(reference);
  // Such a reference has no colour, and its page may have been reused. But near its start a thread has the
  // mask that was good when its stack was last mended, followed by the other three bits.
  constexpr uint64_t kRemappedBits = uint64_t{0xF} << kFirstRemappedBit;
  const auto words = vm_.memory().read<std::array<uint64_t, 10>>(thread).value_or(std::array<uint64_t, 10>());
  const auto* mask = std::ranges::adjacent_find(words, [](uint64_t good, uint64_t bad) {
    return std::has_single_bit(good) && (good ^ bad) == kRemappedBits;
  });
  const int flipped = mask != words.end() ? remapped_number(*mask) ^
                                                remapped_number(vm_.memory().read(good_mask_).value_or(0))
                                          : 3;
  const auto is_locked = [&](uint64_t object) { return (vm_.memory().read(object).value_or(1) & 3) != 1; };
  for (size_t generation = 0; generation < tables_.size(); ++generation) {
    const auto moved = look_up(tables_[generation], reference);
    // The older frames of a thread that has just woken are mended later than its mask.
    if (moved && is_locked(*moved) && ((flipped >> generation & 1) != 0 || !is_locked(reference)))
      return *moved;
  }
  return reference;
}

}  // namespace vmscope::hotspot
