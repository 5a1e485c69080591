#pragma once

#include <boost/container/small_vector.hpp>

#include "os/remote_memory.h"

namespace vmscope::os {

/// Values in another process's memory that stay as they are for as long as some object there lives.
/// What was learnt about the object may be used while they still hold.
class Fingerprint {
 public:
  /// `size` is at most 8 bytes. The whole word at `address` must be readable.
  void add(uint64_t address, uint64_t value, size_t size = sizeof(uint64_t)) {
    const uint64_t mask = ~uint64_t{0} >> (64 - 8 * size);
    words_.push_back({address, value & mask, mask});
  }

  /// Whether each one still holds, for all of them in one read.
  static std::vector<bool> check(const RemoteMemory& memory,
                                 std::span<const Fingerprint* const> fingerprints);

  bool holds(const RemoteMemory& memory) const { return check(memory, std::array{this})[0]; }

 private:
  struct Word {
    uint64_t address;
    uint64_t value;
    uint64_t mask;
  };
  boost::container::small_vector<Word, 2> words_;
};

}  // namespace vmscope::os
