#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace vmscope::formats::recording {

/// The content of a recording breaks the format. `what()` completes the sentence "the block has ...".
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Malformed(otherwise);
}

/// In nanoseconds: 146 years. Two values below this can be added or subtracted safely.
constexpr int64_t kTimeLimit = int64_t{1} << 62;

/// Builds a sequence of the format's three primitives.
class Encoder {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
  }
  void signed_number(int64_t value) {
    number(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
  }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }
  void column(const Encoder& values) { text(values.bytes_); }

  std::string_view bytes() const { return bytes_; }
  bool empty() const { return bytes_.empty(); }

 private:
  std::string bytes_;
};

/// Takes apart what an Encoder built. Throws Malformed rather than read past the end.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw Malformed("a number without an end");
  }
  uint64_t number_below(uint64_t limit) {
    const uint64_t value = number();
    if (value >= limit) throw Malformed("a value out of range");
    return value;
  }
  int64_t signed_number() {
    const uint64_t value = number();
    return static_cast<int64_t>(value >> 1 ^ -(value & 1));
  }
  std::string_view text() {
    const uint64_t size = number();
    if (size > rest_.size()) throw Malformed("a length out of range");
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }
  Decoder column() { return Decoder(text()); }

  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace vmscope::formats::recording
