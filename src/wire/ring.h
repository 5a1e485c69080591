#pragma once

#include <optional>
#include <span>

#include "wire/protocol.h"

namespace vmscope::wire {

/// The agents' side of the ring. Any number of threads may write at once, from signal handlers too: a write
/// takes no lock and never waits.
class RingWriter {
 public:
  RingWriter() = default;
  RingWriter(void* memory, size_t capacity)
      : header_(static_cast<RingHeader*>(memory)),
        data_(static_cast<std::byte*>(memory) + kRingDataOffset),
        capacity_(capacity) {}

  enum class Result { kWritten, kPassedWatermark, kFull };

  RingHeader& header() const { return *header_; }
  size_t max_payload() const { return capacity_ / 4; }

  /// Reserves a record and calls `fill(std::byte* payload)` on it.
  template <typename Fill>
  Result write(RecordType type, size_t payload_size, Fill fill) const {
    const uint64_t size = record_size(payload_size);
    uint64_t consumed = 0;
    uint64_t start = 0;
    uint64_t padding = 0;
    do {
      // In this order, `start` cannot be behind `consumed`.
      consumed = header_->consumed.load(std::memory_order_acquire);
      start = header_->reserved.load(std::memory_order_relaxed);
      const uint64_t until_end = capacity_ - offset(start);
      padding = size > until_end ? until_end : 0;
      if (size > capacity_ || start + padding + size - consumed > capacity_) return Result::kFull;
    } while (
        !header_->reserved.compare_exchange_weak(start, start + padding + size, std::memory_order_relaxed));

    if (padding != 0) commit(start, RecordType::kPadding, padding - sizeof(RecordHeader));
    fill(data_ + offset(start + padding) + sizeof(RecordHeader));
    commit(start + padding, type, payload_size);

    const uint64_t watermark = consumed + capacity_ / 4;
    return start <= watermark && start + padding + size > watermark ? Result::kPassedWatermark
                                                                    : Result::kWritten;
  }

 private:
  uint64_t offset(uint64_t position) const { return position & (capacity_ - kRecordAlignment); }

  void commit(uint64_t position, RecordType type, size_t payload_size) const {
    auto* record = reinterpret_cast<RecordHeader*>(data_ + offset(position));
    record->type = type;
    record->payload_size = static_cast<uint32_t>(payload_size);
    record->stamp.store(stamp_for(position), std::memory_order_release);
  }

  RingHeader* header_ = nullptr;
  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
};

/// The recorder's side. It trusts nothing in the shared memory: whatever is written there, and whenever,
/// records lie within the ring and at most one ring's worth is read between releases.
class RingReader {
 public:
  struct Record {
    RecordType type;
    std::span<const std::byte> payload;
  };

  RingReader(void* memory, size_t capacity)
      : header_(static_cast<RingHeader*>(memory)),
        data_(static_cast<const std::byte*>(memory) + kRingDataOffset),
        capacity_(capacity) {}

  const RingHeader& header() const { return *header_; }

  /// True for good once a record's size was impossible. Nothing after it can be read.
  bool corrupt() const { return corrupt_; }

  /// The next whole record. Its payload stays in place until `release`.
  std::optional<Record> next() {
    while (!corrupt_ && position_ - released_ < capacity_) {
      const uint64_t offset = position_ & (capacity_ - 1);
      const auto* record = reinterpret_cast<const volatile RecordHeader*>(data_ + offset);
      if (record->stamp.load(std::memory_order_acquire) != stamp_for(position_)) break;
      const RecordType type = record->type;
      const uint64_t payload_size = record->payload_size;
      corrupt_ = record_size(payload_size) > capacity_ - offset;
      if (corrupt_) break;
      position_ += record_size(payload_size);
      if (type != RecordType::kPadding)
        return Record{type, {data_ + offset + sizeof(RecordHeader), payload_size}};
    }
    return std::nullopt;
  }

  /// Gives the space of all records read so far back to the writers.
  void release() {
    released_ = position_;
    header_->consumed.store(position_, std::memory_order_release);
  }

 private:
  RingHeader* header_;
  const std::byte* data_;
  size_t capacity_;
  uint64_t position_ = 0;
  uint64_t released_ = 0;
  bool corrupt_ = false;
};

}  // namespace vmscope::wire
