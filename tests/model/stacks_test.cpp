#include "model/stacks.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace vmscope::model {
namespace {

TEST(Stacks, GiveEqualStacksOneIdAndStoreEachPrefixOnce) {
  std::mt19937 random(1);
  Stacks stacks;
  std::map<std::vector<FrameId>, StackId> prefixes = {{{}, Stacks::kEmpty}};
  for (int round = 0; round < 3000; ++round) {
    std::vector<FrameId> root_first(random() % 9);
    for (FrameId& frame : root_first) frame = FrameId(random() % 3);
    StackId id = stacks.intern(std::vector(root_first.rbegin(), root_first.rend()));
    ASSERT_EQ(stacks.root_first(id), root_first);
    for (; !root_first.empty(); root_first.pop_back(), id = stacks.parent(id)) {
      ASSERT_EQ(prefixes.emplace(root_first, id).first->second, id);
      ASSERT_LT(stacks.parent(id), id);
    }
  }
  EXPECT_EQ(stacks.size(), prefixes.size());
}

}  // namespace
}  // namespace vmscope::model
