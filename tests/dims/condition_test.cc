#include <gtest/gtest.h>

#include <vector>

#include "dims/dim.h"
#include "dims/env.h"
#include "dims/sizes_fixture.h"

namespace bbc::core {
namespace {

class ProofTest : public SizesFixture {};

TEST_F(ProofTest, GoesBeyondRanges) {
  for (const char* text :
       {"4*(S//4) <= S", "S <= 4*(S//4) + 3", "S//3 <= S//2", "min(S, T) <= max(S, P)",
        "min(S, T) + max(T, P) >= S or S > T", "(P + S)//2 >= P//2 + S//2", "2*S != 2*T + 1",
        "broadcast(S, T) <= max(S, T)", "S//3 + (S + 1)//3 + (S + 2)//3 == S", "S//T <= S",
        "S % 2 == 0 or S % 2 == 1", "B*(S + 1) >= B"}) {
    EXPECT_TRUE(C(text).is_true()) << text;
  }
  for (const char* text : {"S < 0", "min(S, T) > S", "S > T and T > P and P > S"}) {
    EXPECT_TRUE(C(text).is_false()) << text;
  }
  for (const char* text : {"S >= 1", "broadcast(S, T) >= S", "S <= B*S"}) {
    EXPECT_EQ(Prove(C(text)), Truth::kUnknown) << text;
  }
}

TEST_F(ProofTest, UsesSymbolicBounds) {
  const Dim count = env_.NewSymbol({.name = "n", .stage = DimStage::kData, .max = D("B*S")});
  EXPECT_EQ(Spelled("min(n, B*S)"), "n");
  EXPECT_EQ(StageOf(count + D("B")), DimStage::kData);
  Learn("B == 2 and S <= 10");
  EXPECT_EQ(Bounds(count), (Interval{0, 20}));
}

TEST_F(ProofTest, FollowsLongChainsOfBoundsOnlySoFar) {
  Dim count = D("S");
  for (int i = 0; i < 20000; ++i) count = env_.NewSymbol({.name = "n", .max = count});
  EXPECT_EQ(Bounds(count).min, 0);
  EXPECT_EQ(Prove(Le(count, 5)), Truth::kUnknown);
}

TEST_F(ProofTest, PrintsAsAPersonWould) {
  EXPECT_EQ(ToString(C("137 > S")), "S <= 136");
  EXPECT_EQ(ToString(C("S != 0")), "S >= 1");
  EXPECT_EQ(ToString(C("P + S - T <= 0")), "T >= P + S");
  EXPECT_EQ(ToString(C("S + 1 <= T")), "S < T");
  EXPECT_EQ(ToString(C("0 == H % 2")), "H % 2 == 0");
  EXPECT_EQ(ToString(CanBroadcast(D("T"), D("S"))), "S == T or S == 1 or T == 1");
  EXPECT_EQ(ToString(Not(C("S == 1 or T == 2"))), "S != 1 and T != 2");
}

class LearnTest : public SizesFixture {};

TEST_F(LearnTest, BoundsSimplifyWhatWasBuiltBefore) {
  const Dim clamped = D("min(S, 136)");
  const Cond fits = CanBroadcast(clamped, D("S"));
  Require(fits);
  EXPECT_EQ(Prove(fits), Truth::kYes);
  EXPECT_EQ(Broadcast(clamped, D("S")), D("S"));
  EXPECT_EQ(Bounds(D("S")), (Interval{0, 136}));
}

TEST_F(LearnTest, InequalitiesBetweenPolynomials) {
  Learn("P + S <= T and P + S >= 1");
  EXPECT_EQ(Spelled("min(T, P + S)"), "P + S");
  EXPECT_EQ(Spelled("min(T, P)"), "P");
  EXPECT_TRUE(C("T >= 1").is_true());
}

TEST_F(LearnTest, ABoundExcludesCasesOfAnEarlierFact) {
  Learn("S <= T or B == 0");
  Learn("B >= 1");
  EXPECT_EQ(Spelled("min(S, T)"), "S");
}

TEST_F(LearnTest, AnEqualityReplacesASymbol) {
  Learn("T <= 512");
  Learn("T - S == P");
  EXPECT_EQ(ToString(Simplify(D("T"))), "P + S");
  EXPECT_TRUE(C("S <= 512").is_true());
}

TEST_F(LearnTest, ALaterStageIsReplacedFirst) {
  const Dim count = env_.NewSymbol({.name = "n", .stage = DimStage::kData});
  Learn("S == 2*n");
  EXPECT_EQ(Simplify(D("S")), D("S"));
  Learn("T == n + 1");
  EXPECT_EQ(ToString(Simplify(count)), "T - 1");
}

TEST_F(LearnTest, LongChainsOfEqualities) {
  std::vector<Dim> sizes(2000);
  for (Dim& size : sizes) size = env_.NewSymbol({.name = "size"});
  for (std::size_t i = sizes.size() - 1; i > 0; --i) env_.Learn(Eq(sizes[i], sizes[i - 1]));
  EXPECT_TRUE(Eq(sizes.front(), sizes.back()).is_true());
}

TEST_F(LearnTest, Divisibility) {
  Learn("H % 32 == 0 and W % 2 == 0 and (P + S) % 4 == 0 and T % B == 0");
  EXPECT_EQ(Spelled("(H + 31)//32"), "H//32");
  EXPECT_EQ(Spelled("2*((H + 31)//32)"), "H//16");
  EXPECT_EQ(Spelled("4*((P + S)//4)"), "P + S");
  EXPECT_EQ(Spelled("B*(T//B)"), "T");
  EXPECT_EQ(Spelled("H*W*3//((H//2)*(W//2))"), "12");
  EXPECT_TRUE(C("H*W//4 == (H//2)*(W//2)").is_true());
}

TEST_F(LearnTest, PopForgets) {
  env_.Push();
  Learn("S == 3 and H % 2 == 0 and T <= 4");
  const Dim count = env_.NewSymbol({.name = "n", .min = 1, .max = D("T")});
  EXPECT_EQ(Spelled("S*B + H % 2"), "3*B");
  EXPECT_EQ(Bounds(count), (Interval{1, 4}));
  env_.Pop();
  EXPECT_EQ(Spelled("S*B + H % 2"), "B*S + H % 2");
  EXPECT_EQ(Bounds(count), (Interval{.min = 1}));
}

class PlainestFormTest : public SizesFixture {};

TEST_F(PlainestFormTest, Constants) {
  EXPECT_EQ(Plainest("S >= 0"), "");
  EXPECT_EQ(Plainest("S < 0"), "False");
}

TEST_F(PlainestFormTest, OneSymbol) {
  EXPECT_EQ(Plainest(CanBroadcast(D("min(S, 136)"), D("S"))), "S <= 136");
  EXPECT_EQ(Plainest(CanBroadcast(D("S"), 5)), "S == 1 or S == 5");
  EXPECT_EQ(Plainest("(((S - 10)//5 + 1 - 3)//2 + 1 - 3)//2 + 1 >= 1"), "S >= 40");
  EXPECT_EQ(Plainest("2*((H + 1)//2) == H"), "H % 2 == 0");
  EXPECT_EQ(Plainest("H//16 == 14"), "H >= 224; H <= 239");
  EXPECT_EQ(Plainest("max(S - 3, 0) != 2"), "S != 5");
  EXPECT_EQ(Plainest("6*S % 4 == 0 and S > 0"), "S >= 2; S % 2 == 0");
}

TEST_F(PlainestFormTest, SkipConnections) {
  const Cond deep = C("2*((H + 31)//32) == (H + 15)//16");
  EXPECT_EQ(Plainest(deep), "H % 32 == 0 or H % 32 >= 17");
  EXPECT_EQ(Plainest(CanBroadcast(D("2*((H + 31)//32)"), D("(H + 15)//16"))),
            "H <= 16 or H % 32 == 0 or H % 32 >= 17");
  Require(deep);
  EXPECT_EQ(Prove(deep), Truth::kYes);
  EXPECT_EQ(Plainest("2*((H + 15)//16) == (H + 7)//8"), "H % 32 == 0 or H % 32 >= 25");
  Require(C("2*(W//8) == W//4"));
  Require(C("2*(W//4) == W//2"));
  EXPECT_EQ(Plainest("2*(W//2) == W"), "W % 8 == 0");
}

TEST_F(PlainestFormTest, Products) {
  EXPECT_EQ(Plainest("B*S >= 1"), "B >= 1; S >= 1");
  EXPECT_EQ(Plainest("B*S == 1"), "B == 1; S == 1");
  EXPECT_EQ(Plainest("22*B*S == 66*S"), "B == 3 or S == 0");
  Learn("S >= 1");
  EXPECT_EQ(Plainest("22*B*S == 66*S"), "B == 3");
  EXPECT_EQ(Plainest("B*(P + S) == 3*(P + S)"), "B == 3");
}

TEST_F(PlainestFormTest, ClampsOverSeveralSymbols) {
  EXPECT_EQ(Plainest("min(S, T) == S"), "S <= T");
  EXPECT_EQ(Plainest("min(S, T) >= 2"), "S >= 2; T >= 2");
  EXPECT_EQ(Plainest(CanBroadcast(D("min(P + S, 64)"), D("P + S"))), "P + S <= 64");
  const Cond mask = CanBroadcast(D("min(T, P + S)"), D("P + S"));
  EXPECT_EQ(Plainest(mask), "P + S == 1 or T >= P + S or T == 1");
  Learn("T >= 1");
  EXPECT_EQ(Plainest(mask), "T >= P + S or T == 1");
  Require(mask);
  EXPECT_EQ(Prove(mask), Truth::kYes);
  EXPECT_EQ(Spelled("broadcast(min(T, P + S), P + S)"), "P + S");
}

TEST_F(PlainestFormTest, BroadcastsAreTakenByCases) {
  EXPECT_EQ(Plainest("broadcast(S, T) == S"), "S != 1 or T == 1");
}

TEST_F(PlainestFormTest, EqualAreasNeedEqualSides) {
  Learn("H >= 2 and W >= 4");
  EXPECT_EQ(Plainest("H*W == 8*(H//2)*(W//4)"), "H % 2 == 0; W % 4 == 0");
  EXPECT_EQ(Plainest("H*W == 4*((H + 1)//2)*((W + 1)//2)"), "H % 2 == 0; W % 2 == 0");
  EXPECT_EQ(PlainestForm(C("H*W == 4*(H//2)*((W + 1)//2)")).size(), 1);
}

class PlainestTogetherTest : public SizesFixture {
 protected:
  std::string Together(std::initializer_list<std::string_view> texts) {
    std::vector<Cond> conditions;
    for (const std::string_view text : texts) conditions.push_back(C(text));
    std::vector<std::string> lines;
    for (const auto& [source, condition] : PlainestTogether(env_, conditions)) {
      lines.push_back(std::to_string(source) + ": " + ToString(condition));
    }
    return absl::StrJoin(lines, "; ");
  }
};

TEST_F(PlainestTogetherTest, DropsWhatALaterConditionImplies) {
  EXPECT_EQ(Together({"S <= 99", "H >= 8", "P + S <= 40", "H >= 32"}),
            "2: P + S <= 40; 3: H >= 32");
}

TEST_F(PlainestTogetherTest, DropsCasesThatOthersExclude) {
  EXPECT_EQ(Together({"S <= 40 or B == 0", "B >= 1"}), "0: S <= 40; 1: B >= 1");
  EXPECT_EQ(Together({"S == 2 or T == 5 or B == 0", "B >= 1"}), "0: S == 2 or T == 5; 1: B >= 1");
}

TEST_F(PlainestTogetherTest, FindsTheOneCaseThatIsLeft) {
  EXPECT_EQ(Together({"T >= S", "S >= 1", "S == T or S == 1 or T == 1", "S != 1 or T == 1"}),
            "1: S >= 1; 2: S == T");
}

TEST_F(PlainestTogetherTest, KeepsAContradictionAsWritten) {
  EXPECT_EQ(Together({"S >= 5", "S <= 2"}), "0: S >= 5; 1: S <= 2");
}

}  // namespace
}  // namespace bbc::core
