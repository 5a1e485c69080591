#include "hotspot/code/relocations.h"

namespace vmscope::hotspot {

std::vector<Relocation> decode_relocations(std::span<const uint16_t> table, uint64_t base,
                                           int feature_version) {
  // From the top, a word has a type, a format and the distance from the entry before. No field tells their
  // widths.
  const unsigned below_type = feature_version >= 19 ? 11 : 12;
  const unsigned below_format = below_type - (feature_version >= 21 ? 3 : 2);
  constexpr unsigned kFiller = 0;
  constexpr unsigned kDataPrefix = 15;
  const unsigned data_follows = 1U << (below_type - 1);

  std::vector<Relocation> relocations;
  uint64_t address = base;
  for (size_t i = 0; i < table.size(); ++i) {
    const unsigned type = table[i] >> below_type;
    const unsigned rest = table[i] & ((1U << below_type) - 1);
    if (type == kDataPrefix) {
      if (rest >= data_follows) i += rest - data_follows;
      continue;
    }
    address += rest & ((1U << below_format) - 1);
    if (type != kFiller)
      relocations.push_back(
          {address, static_cast<Relocation::Type>(type), static_cast<uint8_t>(rest >> below_format)});
  }
  return relocations;
}

}  // namespace vmscope::hotspot
