#include "dims/size_range.h"

#include <cstdint>
#include <string>
#include <vector>

#include "dims/sizes_fixture.h"

namespace bbc::core {
namespace {

class SizeRangeTest : public SizesFixture {
 protected:
  std::string Longest(std::string_view condition, const SizeRange& sizes) {
    const std::optional<SizeRange> range = LongestRangeWhere(C(condition), sizes);
    return range ? ToString(*range) : "none";
  }
};

TEST_F(SizeRangeTest, FindsTheRangeAndStepThatWork) {
  EXPECT_EQ(Longest("S <= 512", {1, 1024}), "1..512");
  EXPECT_EQ(Longest("S >= 400", {.min = 1}), "400 or more");
  EXPECT_EQ(Longest("S <= 512", {600, 1024}), "none");
  EXPECT_EQ(Longest("H % 32 == 0 or H % 32 >= 29", {1, 990}), "32..960:32");
  EXPECT_EQ(Longest("H % 32 == 0 and H <= 500", {24, 1024, 24}), "96..480:96");
  EXPECT_EQ(Longest("H % 4 == 1", {1, 20}), "1..17:4");
  EXPECT_EQ(Longest("H % 6 >= 4", {103, 127, 8}), "119");
  EXPECT_EQ(Longest("S == 1 or S == 12", {1, 64}), "12");
  EXPECT_EQ(Longest("H*H <= 10000", {1, 1024}), "1..100");
}

TEST_F(SizeRangeTest, SolvesWhatIsNotLinear) {
  EXPECT_EQ(Plainest("((H + 1)//2)*((H - 7)//2) == 5"), "H >= 9; H <= 10");
  EXPECT_EQ(Plainest("H*H <= 1000000000"), "H <= 31622");
  Learn("T >= 1");
  EXPECT_EQ(Plainest("min(2*T - 1, 39) % (2*T - 1) == 0"), "T <= 20");
}

TEST_F(SizeRangeTest, TwoBoundsReadAsAChain) {
  EXPECT_EQ(ToString(C("H <= 10 and H >= 9")), "9 <= H <= 10");
  EXPECT_EQ(C("8 < H <= 10"), C("H >= 9 and H <= 10"));
}

TEST_F(SizeRangeTest, PatternsOfOneDimAreMerged) {
  const std::vector given = {C("H <= 16 or H % 32 == 0 or H % 32 >= 17"),
                             C("H % 32 <= 4 or H % 32 >= 29")};
  const std::vector<Restated> merged = PlainestTogether(env_, given);
  ASSERT_EQ(merged.size(), 1U);
  EXPECT_EQ(ToString(merged[0].condition), "H <= 4 or H % 32 == 0 or H % 32 >= 29");
}

}  // namespace
}  // namespace bbc::core
