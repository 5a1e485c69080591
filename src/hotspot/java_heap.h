#pragma once

#include "hotspot/forwarding.h"
#include "hotspot/symbols.h"

namespace vmscope::hotspot {

/// Reads Java objects from outside. A collector may move them meanwhile, so check what comes back.
/// Construct it only once the VM has a heap and has loaded String.
class JavaHeap {
 public:
  explicit JavaHeap(const Vm& vm);

  /// The InstanceKlass of `String`, `Thread` or another class that the VM keeps at hand; 0 until it is
  /// loaded.
  static uint64_t known_class(const Vm& vm, std::string_view simple_name);
  /// The offset of a field that the class itself declares.
  std::optional<uint64_t> field_offset(uint64_t klass, std::string_view name) const;

  /// The object that a reference outside the heap refers to.
  uint64_t root_at(uint64_t address) const;
  /// The object that a field refers to.
  uint64_t reference_at(uint64_t address) const;
  /// The object that a word of that JavaThread's stack, or with 0 of compiled code, refers to.
  uint64_t from_frame(uint64_t reference, uint64_t thread = 0) const {
    return forwarding_.of_frame_reference(reference, thread);
  }
  /// Changes whenever a pause may have moved objects; nothing during one.
  std::optional<uint64_t> epoch() const;
  /// Whether objects also move, and their old places are reused, while the epoch stays the same.
  bool moves_concurrently() const { return forwarding_.is_concurrent(); }
  /// False for a collector whose moves cannot be followed from outside.
  bool can_be_followed() const { return forwarding_.is_understood(); }

  /// Empty if no class is there.
  std::string class_name(uint64_t klass) const;
  /// The class that a `java.lang.Class` stands for; 0 for a primitive type.
  uint64_t mirrored_class(uint64_t object) const;
  /// At most `limit` characters of a String, in UTF-8. Nothing if the object is no String.
  std::optional<std::string> string_at(uint64_t object, size_t limit) const;

  /// What the 32 bits of a compressed reference or class pointer stand for.
  uint64_t widen_reference(uint64_t narrow) const;
  uint64_t widen_class(uint64_t narrow) const;
  uint64_t class_of(uint64_t object) const;
  uint64_t array_length_offset() const { return array_length_; }

 private:
  struct Compression {
    uint64_t base = 0;
    uint64_t shift = 0;
  };

  Compression read_compression(VmStructs::Names base, VmStructs::Names shift) const;
  std::vector<std::pair<uint32_t, uint64_t>> declared_fields(uint64_t klass) const;

  const Vm& vm_;
  Symbols symbols_;
  std::optional<Compression> references_, classes_;
  Forwarding forwarding_;
  Field class_name_, self_offset_, mirrored_class_, heap_, collections_, is_collecting_;
  uint64_t secondary_super_cache_, klass_shift_ = 0;
  bool compact_headers_;
  uint64_t array_length_, array_elements_;
  uint64_t string_class_;
  std::optional<uint64_t> string_value_, string_coder_;
};

}  // namespace vmscope::hotspot
