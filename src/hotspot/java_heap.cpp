#include "hotspot/java_heap.h"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <bit>

#include "hotspot/compressed_stream.h"
#include "model/java_names.h"

namespace vmscope::hotspot {

JavaHeap::JavaHeap(const Vm& vm)
    : vm_(vm),
      symbols_(vm),
      forwarding_(vm),
      class_name_(vm.structs().field({"Klass::_name"})),
      self_offset_(vm.structs().field({"Klass::_super_check_offset"})),
      mirrored_class_{vm.read(vm.structs().field({"java_lang_Class::_klass_offset"})), sizeof(uint64_t)},
      heap_(vm.structs().field({"Universe::_collectedHeap"})),
      collections_(vm.structs().field({"CollectedHeap::_total_collections"})),
      is_collecting_(
          vm.structs().field({"CollectedHeap::_is_gc_active", "CollectedHeap::_is_stw_gc_active"})),
      secondary_super_cache_(vm.structs().offset_of({"Klass::_secondary_super_cache"})),
      string_class_(known_class(vm, "String")) {
  if (vm.flag("UseCompressedOops") == true) {
    references_ = read_compression(
        {"CompressedOops::_base", "CompressedOops::_narrow_oop._base", "Universe::_narrow_oop._base"},
        {"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift", "Universe::_narrow_oop._shift"});
  }
  if (vm.flag("UseCompressedClassPointers") != false) {
    classes_ =
        read_compression({"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base",
                          "Universe::_narrow_klass._base"},
                         {"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift",
                          "Universe::_narrow_klass._shift"});
  }
  compact_headers_ = vm.flag("UseCompactObjectHeaders") == true;
  if (compact_headers_) klass_shift_ = vm.structs().constant({"markWord::klass_shift"}) % 64;
  array_length_ = compact_headers_ ? 8 : classes_ ? 12 : 16;
  array_elements_ = array_length_ + sizeof(uint32_t);
  if (vm.feature_version() < 23) array_elements_ = (array_elements_ + 7) & ~uint64_t{7};
  string_value_ = field_offset(string_class_, "value");
  string_coder_ = field_offset(string_class_, "coder");
}

JavaHeap::Compression JavaHeap::read_compression(VmStructs::Names base, VmStructs::Names shift) const {
  return {vm_.read(vm_.structs().field(base)), vm_.read(vm_.structs().field(shift)) % 64};
}

uint64_t JavaHeap::known_class(const Vm& vm, std::string_view simple_name) {
  return vm.read(vm.structs().field(
      {fmt::format("vmClasses::_klasses[static_cast<int>(vmClassID::{}_klass_knum)]", simple_name),
       fmt::format("SystemDictionary::_well_known_klasses[SystemDictionary::{}_klass_knum]", simple_name)}));
}

/// The constant-pool index of each field's name, and its offset.
std::vector<std::pair<uint32_t, uint64_t>> JavaHeap::declared_fields(uint64_t klass) const {
  constexpr uint64_t kLongestTable = 1 << 20;
  const VmStructs& structs = vm_.structs();
  const bool is_stream = structs.find("InstanceKlass::_fieldinfo_stream").has_value();
  const uint64_t array =
      vm_.read(klass, structs.field({"InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"}));
  const uint64_t length = std::min(vm_.read(array, structs.field({"Array<int>::_length"})), kLongestTable);
  std::vector<std::byte> bytes(is_stream ? length : length * sizeof(uint16_t));
  if (!vm_.memory().read(array + structs.offset_of({"Array<u1>::_data"}), bytes)) return {};

  std::vector<std::pair<uint32_t, uint64_t>> fields;
  if (is_stream) {
    uint64_t flags_with_a_value = 0;
    for (const char* flag : {"initialized", "generic", "contended"}) {
      flags_with_a_value |= uint64_t{1}
                            << structs.constant({fmt::format("FieldInfo::FieldFlags::_ff_{}", flag)}) % 64;
    }
    CompressedStream stream(bytes, 0, CompressedStream::bias_of(vm_.feature_version()));
    const uint32_t count = stream.number();
    stream.number();  // Of the fields that the VM has added, which follow.
    while (stream && fields.size() < count) {
      const std::array<uint32_t, 5> values = {stream.number(), stream.number(), stream.number(),
                                              stream.number(), stream.number()};
      const auto [name, signature, offset, access, flags] = values;
      for (int optional = std::popcount(flags & flags_with_a_value); optional > 0; --optional)
        stream.number();
      fields.emplace_back(name, offset);
    }
    return fields;
  }
  const uint64_t count = vm_.read(klass, structs.field({"InstanceKlass::_java_fields_count"}));
  const auto cell = [&](uint64_t field, std::string_view column) -> uint32_t {
    const uint64_t index = field * structs.constant({"FieldInfo::field_slots"}) + structs.constant({column});
    return os::CopiedBytes{0, bytes}.read<uint16_t>(index * sizeof(uint16_t)).value_or(0);
  };
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t packed =
        cell(i, "FieldInfo::high_packed_offset") << 16 | cell(i, "FieldInfo::low_packed_offset");
    fields.emplace_back(cell(i, "FieldInfo::name_index_offset"),
                        packed >> structs.constant({"FIELDINFO_TAG_SIZE"}) % 64);
  }
  return fields;
}

std::optional<uint64_t> JavaHeap::field_offset(uint64_t klass, std::string_view name) const {
  const uint64_t pool = vm_.read(klass, vm_.structs().field({"InstanceKlass::_constants"}));
  for (const auto& [name_index, offset] : declared_fields(klass)) {
    if (symbols_.pool_entry(pool, name_index) == name) return offset;
  }
  return std::nullopt;
}

uint64_t JavaHeap::root_at(uint64_t address) const {
  return forwarding_.of_stored_reference(vm_.memory().read(address).value_or(0));
}

std::optional<uint64_t> JavaHeap::epoch() const {
  const uint64_t heap = vm_.read(heap_);
  const uint64_t count = vm_.read(heap, collections_);
  return vm_.read(heap, is_collecting_) == 0 ? std::optional(count) : std::nullopt;
}

std::string JavaHeap::class_name(uint64_t klass) const {
  // A class has itself among its supertypes, at an offset that it states, unless it is a secondary one.
  const uint64_t self = vm_.read(klass, self_offset_);
  if (self != secondary_super_cache_ && vm_.memory().read(klass + self) != klass) return {};
  return model::class_display_name(symbols_.text(vm_.read(klass, class_name_)));
}

uint64_t JavaHeap::mirrored_class(uint64_t object) const {
  return vm_.read(object, mirrored_class_);
}

uint64_t JavaHeap::reference_at(uint64_t address) const {
  if (!references_) return root_at(address);
  return forwarding_.of_stored_reference(widen_reference(vm_.memory().read<uint32_t>(address).value_or(0)));
}

uint64_t JavaHeap::widen_reference(uint64_t narrow) const {
  return narrow == 0 || !references_ ? narrow : references_->base + (narrow << references_->shift);
}

uint64_t JavaHeap::widen_class(uint64_t narrow) const {
  return classes_ ? classes_->base + (narrow << classes_->shift) : narrow;
}

uint64_t JavaHeap::class_of(uint64_t object) const {
  const uint64_t word = vm_.memory().read(object + (compact_headers_ ? 0 : sizeof(uint64_t))).value_or(0);
  if (!classes_) return word;
  const uint64_t narrow = compact_headers_ ? word >> klass_shift_ : word & UINT32_MAX;
  return widen_class(narrow);
}

std::optional<std::string> JavaHeap::string_at(uint64_t object, size_t limit) const {
  if (!string_value_ || class_of(object) != string_class_) return std::nullopt;
  const uint64_t array = reference_at(object + *string_value_);
  const auto length = vm_.memory().read<uint32_t>(array + array_length_);
  if (!length) return std::nullopt;

  // JDK 8 has a char[]. Later ones have a byte[] of Latin-1 (coder 0) or UTF-16.
  const bool latin1 = string_coder_ && vm_.memory().read<uint8_t>(object + *string_coder_) == 0;
  std::u16string units(std::min<size_t>(string_coder_ && !latin1 ? *length / 2 : *length, limit), u'\0');
  if (latin1) {
    std::vector<uint8_t> bytes(units.size());
    if (!vm_.memory().read(array + array_elements_, std::as_writable_bytes(std::span(bytes))))
      return std::nullopt;
    units.assign(bytes.begin(), bytes.end());
  } else if (!vm_.memory().read(array + array_elements_, std::as_writable_bytes(std::span(units)))) {
    return std::nullopt;
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace vmscope::hotspot
