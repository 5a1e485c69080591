#include "hotspot/vm_structs.h"

#include <fmt/format.h>

#include <bit>

#include "os/error.h"

namespace vmscope::hotspot {
namespace {

Error not_understood(std::string_view missing) {
  return Error(fmt::format("this JVM's internal layout is not understood: it does not describe {}", missing),
               "vmscope supports HotSpot 8 to 25. For a newer JDK, use a newer vmscope.");
}

template <typename Map>
auto first_of(const Map& map, VmStructs::Names names) {
  for (const std::string_view name : names) {
    if (const auto found = map.find(std::string(name)); found != map.end()) return found->second;
  }
  throw not_understood(*names.begin());
}

/// One of the exported tables. Further exported variables give the stride and each column's offset.
class Table {
 public:
  Table(os::PageCache& memory, const machine::ElfImage& libjvm, uint64_t bias, std::string_view kind)
      : memory_(memory), libjvm_(libjvm), bias_(bias), prefix_(fmt::format("gHotSpotVM{}", kind)) {}

  uint64_t column(std::string_view name) { return exported(fmt::format("Entry{}Offset", name)); }

  /// Every table begins with a name, and ends with a row that has none.
  template <typename Visit>
  void for_each_row(Visit visit) {
    constexpr int kMostRows = 20'000;
    const uint64_t stride = exported("EntryArrayStride");
    row_ = exported("s");
    for (int rows = 0; rows < kMostRows && number<uint64_t>(0) != 0; ++rows, row_ += stride) visit();
  }

  template <typename T>
  T number(uint64_t column) {
    return read<T>(row_ + column);
  }
  std::string text(uint64_t column) { return memory_.read_string(number<uint64_t>(column)); }

 private:
  template <typename T>
  T read(uint64_t address) {
    T value{};
    memory_.read_some(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  uint64_t exported(std::string_view suffix) {
    const std::string symbol = prefix_ + std::string(suffix);
    const auto address = libjvm_.exported_address(symbol);
    if (!address) throw not_understood(symbol);
    return read<uint64_t>(bias_ + *address);
  }

  os::PageCache& memory_;
  const machine::ElfImage& libjvm_;
  uint64_t bias_;
  std::string prefix_;
  uint64_t row_ = 0;
};

}  // namespace

VmStructs::VmStructs(const os::RemoteMemory& memory, const machine::ElfImage& libjvm, uint64_t bias) {
  os::PageCache pages(memory, 4096);

  Table types(pages, libjvm, bias, "Type");
  types.for_each_row([&, name = types.column("TypeName"), size = types.column("Size")] {
    sizes_[types.text(name)] = types.number<uint64_t>(size);
  });

  Table fields(pages, libjvm, bias, "Struct");
  fields.for_each_row([&, owner = fields.column("TypeName"), name = fields.column("FieldName"),
                       type = fields.column("TypeString"), is_static = fields.column("IsStatic"),
                       offset = fields.column("Offset"), address = fields.column("Address")] {
    const std::string key = fields.text(owner) + "::" + fields.text(name);
    types_[key] = fields.text(type);
    fields_[key] = {
        .offset = fields.number<uint64_t>(fields.number<int32_t>(is_static) != 0 ? address : offset),
        .size = width_of(types_[key])};
  });

  Table ints(pages, libjvm, bias, "IntConstant");
  ints.for_each_row([&, name = ints.column("Name"), value = ints.column("Value")] {
    constants_[ints.text(name)] = ints.number<int32_t>(value);
  });

  Table longs(pages, libjvm, bias, "LongConstant");
  longs.for_each_row([&, name = longs.column("Name"), value = longs.column("Value")] {
    constants_[longs.text(name)] = longs.number<int64_t>(value);
  });
}

uint64_t VmStructs::width_of(std::string_view type) const {
  if (type.ends_with("*") || type.ends_with("*const") || type.ends_with("* const")) return sizeof(uint64_t);
  for (const std::string_view qualifier : {"const ", "volatile "}) {
    if (type.starts_with(qualifier)) type.remove_prefix(qualifier.size());
  }
  const auto size = sizes_.find(std::string(type));
  return size != sizes_.end() && size->second <= 8 && std::has_single_bit(size->second) ? size->second : 0;
}

std::optional<Field> VmStructs::find(std::string_view name) const {
  const auto found = fields_.find(std::string(name));
  return found == fields_.end() ? std::nullopt : std::optional(found->second);
}

Field VmStructs::field(Names names) const {
  const Field found = first_of(fields_, names);
  if (found.size == 0) throw not_understood(fmt::format("the type of {}", *names.begin()));
  return found;
}

uint64_t VmStructs::offset_of(Names names) const {
  return first_of(fields_, names).offset;
}

std::string VmStructs::type_of(std::string_view name) const {
  return first_of(types_, {name});
}

uint64_t VmStructs::size_of(Names types) const {
  return first_of(sizes_, types);
}

std::optional<int64_t> VmStructs::find_constant(std::string_view name) const {
  const auto found = constants_.find(std::string(name));
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

int64_t VmStructs::constant(Names names) const {
  return first_of(constants_, names);
}

std::vector<std::pair<std::string, int64_t>> VmStructs::constants_after(std::string_view prefix) const {
  std::vector<std::pair<std::string, int64_t>> found;
  for (const auto& [name, value] : constants_) {
    if (name.starts_with(prefix)) found.emplace_back(name.substr(prefix.size()), value);
  }
  return found;
}

}  // namespace vmscope::hotspot
