#include "os/remote_memory.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>
#include <numeric>

#include "os/fingerprint.h"
#include "support/child.h"

namespace vmscope::os {
namespace {

TEST(RemoteMemory, ReadsAroundAHole) {
  constexpr size_t kWordsPerPage = 512;
  auto* words = static_cast<uint64_t*>(
      mmap(nullptr, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::iota(words, words + 3 * kWordsPerPage, 0);
  munmap(words + kWordsPerPage, 4096);
  const auto address = [&](size_t index) { return reinterpret_cast<uint64_t>(words + index); };
  const RemoteMemory memory(getpid());

  const std::vector<uint64_t> wanted = {address(1100), address(3), address(511), address(512), address(3), 0};
  EXPECT_EQ(memory.read_words(wanted),
            (std::vector<std::optional<uint64_t>>{1100, 3, 511, std::nullopt, 3, std::nullopt}));
  std::array<std::byte, 64> bytes{};
  EXPECT_EQ(PageCache(memory, 512).read_some(address(510), bytes), 16);
  EXPECT_FALSE(memory.gone());

  Fingerprint low_byte;
  low_byte.add(address(7), 7, 1);
  words[7] += 256;
  EXPECT_TRUE(low_byte.holds(memory));
  ++words[7];
  EXPECT_FALSE(low_byte.holds(memory));
}

TEST(RemoteMemory, KnowsWhenTheProcessIsGone) {
  test::Child child({"true"});
  const RemoteMemory memory(child.pid());
  child.wait();
  EXPECT_FALSE(memory.read(4096));
  EXPECT_TRUE(memory.gone());
}

}  // namespace
}  // namespace vmscope::os
