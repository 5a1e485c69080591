#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vmscope::hotspot {

/// An entry of the table by which HotSpot finds the instructions that it may have to patch.
struct Relocation {
  /// HotSpot's numbers. Types that say nothing of interest are not listed.
  enum class Type : uint8_t {
    kObject = 1,
    kVirtualCall = 2,
    kBoundVirtualCall = 3,
    kStaticCall = 4,
    kPoll = 10,
    kReturnPoll = 11,
    kMetadata = 12,
    kPostCallNop = 16,
    kBarrier = 18,
  };

  uint64_t address = 0;
  Type type{};
  uint8_t format = 0;
};

/// In the order of their addresses. `base` is where the blob's content, its constants first, begins.
std::vector<Relocation> decode_relocations(std::span<const uint16_t> table, uint64_t base,
                                           int feature_version);

}  // namespace vmscope::hotspot
