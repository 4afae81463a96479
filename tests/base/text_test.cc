#include "base/text.h"

#include <array>

#include "base/checked.h"
#include "gtest/gtest.h"

namespace bbc::core {
namespace {

constexpr std::array<std::string_view, 3> kKeys = {"batch", "sequence", "dims"};

TEST(NearestName, FindsSwapsExtraLettersAndCase) {
  EXPECT_EQ(NearestName("bacth", kKeys), "batch");
  EXPECT_EQ(NearestName("dimms", kKeys), "dims");
  EXPECT_EQ(NearestName("SEQUENCE", kKeys), "sequence");
  EXPECT_EQ(NearestName("height", kKeys), std::nullopt);
}

TEST(SuggestName, ListsTheChoicesWhenNoneIsClose) {
  EXPECT_EQ(SuggestName("bacth", kKeys), "did you mean `batch`?");
  EXPECT_EQ(SuggestName("height", kKeys), "choose from `batch`, `sequence` or `dims`");
  EXPECT_EQ(SuggestName("height", std::span(kKeys).first(1)), "the only choice is `batch`");
}

TEST(JoinWords, CutsALongListShort) {
  EXPECT_TRUE(JoinWords(std::vector<std::string>(100, "x"), "and").ends_with("x, x and 84 more"));
}

TEST(CheckedProduct, ZeroWinsOverOverflow) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 62;
  EXPECT_EQ(CheckedProduct(std::array<std::int64_t, 2>{kHuge, 4}), std::nullopt);
  EXPECT_EQ(CheckedProduct(std::array<std::int64_t, 3>{kHuge, 4, 0}), 0);
}

}  // namespace
}  // namespace bbc::core
