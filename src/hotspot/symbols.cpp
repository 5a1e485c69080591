#include "hotspot/symbols.h"

#include <cstring>

namespace vmscope::hotspot {

Symbols::Symbols(const Vm& vm)
    : vm_(vm),
      length_(vm.structs().field({"Symbol::_length"})),
      body_(vm.structs().offset_of({"Symbol::_body"})),
      pool_header_size_(vm.structs().size_of({"ConstantPool"})) {}

std::string Symbols::text(uint64_t address, os::Fingerprint* fingerprint) const {
  constexpr size_t kUsualSize = 128;
  std::vector<std::byte> bytes(kUsualSize);
  bytes.resize(vm_.memory().read_some(address, bytes));
  const uint16_t length = os::CopiedBytes{0, bytes}.read<uint16_t>(length_.offset).value_or(0);
  if (length == 0) return {};
  const size_t size = body_ + length;
  if (size > bytes.size()) {
    bytes.resize(size);
    if (!vm_.memory().read(address, bytes)) return {};
  }
  std::string result(reinterpret_cast<const char*>(&bytes[body_]), length);
  if (result.find('\0') != std::string::npos) return {};  // Modified UTF-8 has none.

  // Symbols are whole words long. The first word is left out: it holds a reference count.
  for (size_t at = sizeof(uint64_t); fingerprint != nullptr && at < size; at += sizeof(uint64_t)) {
    const size_t count = std::min(sizeof(uint64_t), size - at);
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], count);
    fingerprint->add(address + at, word, count);
  }
  return result;
}

std::string Symbols::pool_entry(uint64_t pool, uint64_t index, os::Fingerprint* fingerprint) const {
  const uint64_t slot = pool + pool_header_size_ + index * sizeof(uint64_t);
  const uint64_t symbol = vm_.memory().read(slot).value_or(0);
  if (fingerprint != nullptr) fingerprint->add(slot, symbol);
  return text(symbol & ~uint64_t{1}, fingerprint);  // JDK 8 tags some entries in the lowest bit.
}

}  // namespace vmscope::hotspot
