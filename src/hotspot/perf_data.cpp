#include "hotspot/perf_data.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace vmscope::hotspot {
namespace {

constexpr std::array<uint8_t, 4> kMagic{0xca, 0xfe, 0xc0, 0xc0};
constexpr uint8_t kLittleEndian = 1;
constexpr uint8_t kMajorVersion = 2;

struct Prologue {
  std::array<uint8_t, 4> magic;
  uint8_t byte_order;
  uint8_t major_version;
  uint8_t minor_version;
  uint8_t accessible;
  uint32_t used;
  uint32_t overflow;
  uint64_t modified;
  uint32_t entry_offset;
  uint32_t entry_count;
};

/// Offsets count from the start of the entry.
struct Entry {
  uint32_t length;
  uint32_t name_offset;
  uint32_t vector_length;
  char type;
  uint8_t flags;
  uint8_t units;
  uint8_t variability;
  uint32_t data_offset;
};

std::string_view from(std::string_view bytes, size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

std::string until_nul(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

template <typename Value>
std::optional<Value> load(std::string_view bytes) {
  if (bytes.size() < sizeof(Value)) return std::nullopt;
  Value value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace

PerfData PerfData::read(const os::Process& process, const std::vector<os::Mapping>& mappings) {
  // Tools such as jstat map the files of other JVMs too.
  const auto status = process.status();
  const std::string name = std::to_string(status ? status->own_id : 0);
  const auto mapping = std::ranges::find_if(mappings, [&](const os::Mapping& candidate) {
    return candidate.path.find("/hsperfdata_") != std::string::npos && candidate.file_name() == name;
  });
  if (mapping == mappings.end()) return PerfData("");
  // Not mapped: its owner could truncate it, and we would die of SIGBUS.
  return PerfData(os::read_head(process.open_mapped_file(*mapping), kLargest));
}

PerfData::PerfData(std::string_view file) {
  const auto prologue = load<Prologue>(file);
  if (!prologue || prologue->magic != kMagic || prologue->byte_order != kLittleEndian ||
      prologue->major_version != kMajorVersion) {
    return;
  }
  std::string_view rest = from(file, prologue->entry_offset);
  for (uint32_t i = 0; i < prologue->entry_count; ++i) {
    const auto entry = load<Entry>(rest);
    if (!entry || entry->length < sizeof(Entry) || entry->length > rest.size()) return;
    const std::string_view bytes = rest.substr(0, entry->length);
    rest.remove_prefix(entry->length);

    const std::string name = until_nul(from(bytes, entry->name_offset));
    const std::string_view data = from(bytes, entry->data_offset);
    if (entry->type == 'B' && entry->vector_length > 0) {
      counters_[name] = until_nul(data.substr(0, entry->vector_length));
    } else if (const auto value = load<int64_t>(data); value && entry->type == 'J') {
      counters_[name] = *value;
      offsets_[name] = data.data() - file.data();
    }
  }
}

}  // namespace vmscope::hotspot
