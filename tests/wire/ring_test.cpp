#include "wire/ring.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <memory>
#include <random>
#include <thread>

namespace vmscope::wire {
namespace {

constexpr size_t kCapacity = 1 << 14;

class Ring : public testing::Test {
 protected:
  struct alignas(kRecordAlignment) Memory {
    std::array<std::byte, kRingDataOffset + kCapacity> bytes{};
  };

  RingWriter::Result write(size_t size, uint8_t value) const {
    return writer.write(RecordType::kCpuSample, size,
                        [&](std::byte* payload) { std::memset(payload, value, size); });
  }

  const std::unique_ptr<Memory> memory = std::make_unique<Memory>();
  const RingWriter writer{memory.get(), kCapacity};
  RingReader reader{memory.get(), kCapacity};
};

TEST_F(Ring, DeliversEachWritersRecordsWholeAndInOrder) {
  constexpr int kWriters = 4;
  constexpr uint32_t kRecords = 5000;
  const auto size_of = [](uint32_t number) { return 1 + number * 37 % 900; };
  std::vector<std::jthread> threads;
  for (uint8_t id = 0; id < kWriters; ++id) {
    threads.emplace_back([&, id](const std::stop_token& stop) {
      for (uint32_t number = 0; number < kRecords; ++number) {
        while (write(size_of(number), id) == RingWriter::Result::kFull && !stop.stop_requested())
          std::this_thread::yield();
      }
    });
  }
  std::array<uint32_t, kWriters> received{};
  for (uint32_t total = 0; total < kWriters * kRecords; reader.release()) {
    for (; const auto record = reader.next(); ++total) {
      const std::byte id = record->payload[0];
      ASSERT_EQ(record->payload.size(), size_of(received.at(static_cast<size_t>(id))++));
      ASSERT_EQ(std::count(record->payload.begin(), record->payload.end(), id), record->payload.size());
    }
    ASSERT_FALSE(reader.corrupt());
    std::this_thread::yield();
  }
}

TEST_F(Ring, WakesOnceThenRefusesUntilReleased) {
  std::array<int, 3> results{};
  for (int i = 0; i < 20; ++i) ++results[static_cast<int>(write(1024 - sizeof(RecordHeader), i))];
  EXPECT_EQ(results, (std::array{15, 1, 4}));
  while (reader.next()) {
  }
  EXPECT_EQ(write(1, 0), RingWriter::Result::kFull) << "what was read is still in use";
  reader.release();
  EXPECT_EQ(write(1, 0), RingWriter::Result::kWritten);
  EXPECT_EQ(write(kCapacity, 0), RingWriter::Result::kFull);
}

TEST_F(Ring, WaitsForAnUnfinishedRecord) {
  writer.write(RecordType::kThreadEnd, 8, [&](std::byte* /*payload*/) {
    write(8, 1);
    EXPECT_FALSE(reader.next());
  });
  EXPECT_EQ(reader.next().value().type, RecordType::kThreadEnd);
  EXPECT_EQ(reader.next().value().type, RecordType::kCpuSample);
}

TEST_F(Ring, ReaderStaysWithinItWhateverItHolds) {
  std::mt19937 random(1);
  std::byte* const data = memory->bytes.data() + kRingDataOffset;
  size_t records = 0;
  for (int round = 0; round < 300; ++round) {
    for (uint64_t position = 0; position < kCapacity; position += kRecordAlignment) {
      auto* header = reinterpret_cast<RecordHeader*>(data + position);
      header->stamp = stamp_for(position);
      header->type = static_cast<RecordType>(random() % 4);
      header->payload_size = random() % 64 == 0 ? random() : random() % 2000;
    }
    RingReader fresh(memory.get(), kCapacity);
    for (; const auto record = fresh.next(); ++records) {
      ASSERT_GE(record->payload.data(), data);
      ASSERT_LE(record->payload.data() + record->payload.size(), data + kCapacity);
    }
  }
  EXPECT_GT(records, 300);
}

}  // namespace
}  // namespace vmscope::wire
