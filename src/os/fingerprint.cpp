#include "os/fingerprint.h"

namespace vmscope::os {

std::vector<bool> Fingerprint::check(const RemoteMemory& memory,
                                     std::span<const Fingerprint* const> fingerprints) {
  std::vector<uint64_t> addresses;
  for (const Fingerprint* fingerprint : fingerprints) {
    for (const Word& word : fingerprint->words_) addresses.push_back(word.address);
  }
  const auto values = memory.read_words(addresses);
  auto value = values.begin();
  std::vector<bool> results;
  for (const Fingerprint* fingerprint : fingerprints) {
    bool holds = true;
    for (const Word& word : fingerprint->words_) {
      holds = holds && value->has_value() && (**value & word.mask) == word.value;
      ++value;
    }
    results.push_back(holds);
  }
  return results;
}

}  // namespace vmscope::os
