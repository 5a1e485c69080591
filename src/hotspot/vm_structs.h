#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

#include "machine/elf_image.h"
#include "os/remote_memory.h"

namespace vmscope::hotspot {

/// An integer or pointer in one of HotSpot's C++ classes. Both place and width differ between JDKs.
struct Field {
  uint64_t offset = 0;  ///< For a static field, its address.
  uint64_t size = 0;    ///< 0 if the field is not a plain number or pointer.
};

/// HotSpot's own description of its data structures, `gHotSpotVMStructs`, which it exports for debuggers.
/// Fields are named `Class::_field`. Where several names are given, the first that exists is meant.
/// What must exist and does not throws an Error that says that this JVM is not understood.
class VmStructs {
 public:
  using Names = std::initializer_list<std::string_view>;

  VmStructs(const os::RemoteMemory& memory, const machine::ElfImage& libjvm, uint64_t bias);

  std::optional<Field> find(std::string_view name) const;
  /// A field that can be read as a number.
  Field field(Names names) const;
  /// A field of any type.
  uint64_t offset_of(Names names) const;
  std::string type_of(std::string_view name) const;
  uint64_t size_of(Names types) const;
  std::optional<int64_t> find_constant(std::string_view name) const;
  int64_t constant(Names names) const;
  /// Each constant whose name starts with `prefix`: the rest of its name, and its value.
  std::vector<std::pair<std::string, int64_t>> constants_after(std::string_view prefix) const;

 private:
  template <typename Value>
  using ByName = boost::unordered_flat_map<std::string, Value>;

  uint64_t width_of(std::string_view type) const;

  ByName<Field> fields_;
  ByName<std::string> types_;
  ByName<uint64_t> sizes_;
  ByName<int64_t> constants_;
};

/// A copy of the first bytes of a C++ object in the JVM. False if they could not be read: fields are then 0.
class RemoteObject {
 public:
  static constexpr size_t kLargest = 512;

  RemoteObject(const os::RemoteMemory& memory, uint64_t address, size_t size)
      : address_(address), valid_(size <= kLargest && memory.read(address, std::span(bytes_).first(size))) {}

  /// Calls `visit` with a copy of the object at each address, using few system calls.
  template <typename Visit>
  static void for_each(const os::RemoteMemory& memory, std::span<const uint64_t> addresses, size_t size,
                       Visit visit) {
    constexpr size_t kAtOnce = 256;
    std::vector<os::RemoteMemory::Range> ranges;
    while (!addresses.empty() && size <= kLargest) {
      ranges.clear();
      for (const uint64_t address : addresses.first(std::min(kAtOnce, addresses.size())))
        ranges.push_back({address, size});
      const std::vector<std::byte> bytes = memory.read_ranges(ranges);
      const size_t whole = bytes.size() / size;
      for (size_t i = 0; i < whole; ++i)
        visit(RemoteObject(addresses[i], std::span(bytes).subspan(i * size, size)));
      if (whole < ranges.size()) visit(RemoteObject(memory, addresses[whole], size));
      addresses = addresses.subspan(std::min(whole + 1, ranges.size()));
    }
  }

  explicit operator bool() const { return valid_; }
  uint64_t address() const { return address_; }

  /// The object that begins `offset` bytes into this copy.
  RemoteObject from(size_t offset) const {
    RemoteObject inner = *this;
    inner.address_ += offset;
    std::shift_left(inner.bytes_.begin(), inner.bytes_.end(),
                    static_cast<ptrdiff_t>(std::min(offset, kLargest)));
    return inner;
  }

  uint64_t operator[](Field field) const {
    uint64_t value = 0;
    if (valid_ && field.offset <= kLargest - field.size)
      __builtin_memcpy(&value, &bytes_[field.offset], field.size);
    return value;
  }
  int64_t as_signed(Field field) const {
    const uint64_t unused_bits = (64 - 8 * field.size) % 64;
    return static_cast<int64_t>((*this)[field] << unused_bits) >> unused_bits;
  }

 private:
  RemoteObject(uint64_t address, std::span<const std::byte> bytes) : address_(address), valid_(true) {
    std::ranges::copy(bytes, bytes_.begin());
  }

  std::array<std::byte, kLargest> bytes_{};
  uint64_t address_;
  bool valid_;
};

}  // namespace vmscope::hotspot
