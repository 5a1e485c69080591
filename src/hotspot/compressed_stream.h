#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace vmscope::hotspot {

/// Reads HotSpot's UNSIGNED5 integers, in which scopes, line tables and field tables are stored.
/// Past the end it gives 0 and turns false.
class CompressedStream {
 public:
  /// From JDK 20 on, bytes are stored plus one so that none is 0.
  static uint32_t bias_of(int feature_version) { return feature_version >= 20 ? 1 : 0; }

  CompressedStream(std::span<const std::byte> bytes, size_t position, uint32_t bias)
      : bytes_(bytes), position_(position), bias_(bias) {}

  explicit operator bool() const { return position_ <= bytes_.size(); }

  uint32_t byte() { return position_++ < bytes_.size() ? static_cast<uint32_t>(bytes_[position_ - 1]) : 0; }

  uint32_t number() {
    constexpr uint32_t kFirstContinuingByte = 192;
    uint32_t value = 0;
    for (int i = 0; i < 5; ++i) {
      const uint32_t next = byte();
      value += (next - bias_) << (6 * i);
      if (next < kFirstContinuingByte) break;
    }
    return *this ? value : 0;
  }

  int32_t signed_number() {
    const uint32_t value = number();
    return static_cast<int32_t>(value >> 1 ^ (0 - (value & 1)));
  }

 private:
  std::span<const std::byte> bytes_;
  size_t position_;
  uint32_t bias_;
};

}  // namespace vmscope::hotspot
