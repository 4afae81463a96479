#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <vector>

#include "dims/dim.h"
#include "dims/sizes_fixture.h"

namespace bbc::core {
namespace {

class SimplifyTest : public SizesFixture {};

TEST_F(SimplifyTest, Polynomials) {
  EXPECT_EQ(Spelled("(P + S) - P"), "S");
  EXPECT_EQ(Spelled("S + P"), "P + S");
  EXPECT_EQ(Spelled("S*B*8"), "8*B*S");
  EXPECT_EQ(Spelled("(S + 1)*(S - 1)"), "S*S - 1");
  EXPECT_EQ(Spelled("-S + T"), "T - S");
  EXPECT_EQ(Spelled("-S + 5"), "5 - S");
}

TEST_F(SimplifyTest, ProductsOfSumsArePrintedAsSuch) {
  for (const char* text :
       {"B*(P + S)", "16*B*(H - 2)*(W - 2)", "B*(T - S)", "B*(H % 2)", "((H - 1)//2)*((W - 1)//2)",
        "B*max(S - 1, 0)", "B*S + P", "(H - 2)*(W - 2) + 1"}) {
    EXPECT_EQ(Spelled(text), text);
  }
  EXPECT_EQ(ToString(C("16*(H - 2)*(W - 2) == 400")), "(H - 2)*(W - 2) == 25");
}

TEST_F(SimplifyTest, DivisionByANumber) {
  EXPECT_EQ(Spelled("(4*S + 5)//2"), "2*S + 2");
  EXPECT_EQ(Spelled("(2*S + 1)//4"), "S//2");
  EXPECT_EQ(Spelled("(S//3 + 1)//2"), "(S + 3)//6");
  EXPECT_EQ(Spelled("(H - 3)//2 + 1"), "(H - 1)//2");
  EXPECT_EQ(Spelled("H*3//2"), "3*H//2");
  EXPECT_EQ(Spelled("H % 4//8"), "0");
  EXPECT_EQ(Spelled("S//2 + (S + 1)//2"), "S");
  EXPECT_EQ(Spelled("-(S//2)"), "-(S//2)");
  EXPECT_EQ(Spelled("B*(S//2)"), "B*(S//2)");
}

TEST_F(SimplifyTest, Remainders) {
  EXPECT_EQ(Spelled("H - 2*(H//2)"), "H % 2");
  EXPECT_EQ(Spelled("(H + 3) % 2"), "(H + 1) % 2");
  EXPECT_EQ(Spelled("(H + 3)//4 % 7"), "(H + 3)//4 % 7");
  EXPECT_EQ(Spelled("(P + S) % B"), "(P + S) % B");
  EXPECT_EQ(Spelled("8*S % 4"), "0");
}

TEST_F(SimplifyTest, StridedConvolutions) {
  Dim height = D("H");
  for (int i = 0; i < 5; ++i) height = FloorDiv(height + 2 - 3, 2) + 1;
  EXPECT_EQ(ToString(height), "(H + 31)//32");
}

TEST_F(SimplifyTest, AChainOfPoolsStaysOneFormula) {
  EXPECT_EQ(Spelled("max(max(max(H//2, 1)//2, 1)//2, 1)"), "max(H//8, 1)");
  EXPECT_EQ(Spelled("(min(H//2, 9) + 1)//2"), "min((H + 2)//4, 5)");
}

TEST_F(SimplifyTest, TheHalvesOfAQuotientAddUp) {
  EXPECT_EQ(Spelled("H//4 - (H + 4)//8"), "H//8");
  EXPECT_EQ(Spelled("(H + 1)//6 + (H + 4)//6"), "(H + 1)//3");
  EXPECT_EQ(Spelled("(H//4 + H//4 % 2)//2"), "(H + 4)//8");
}

TEST_F(SimplifyTest, CancelsCommonFactors) {
  EXPECT_EQ(Spelled("B*S*768//(B*S*12)"), "64");
  EXPECT_EQ(Spelled("(B*P + B*S)//(P + S)"), "B");
  EXPECT_EQ(Spelled("B*S//(2*B)"), "S//2");
  EXPECT_EQ(Spelled("T*(P + S)//(B*(P + S))"), "T//B");
  EXPECT_EQ(Spelled("B*((H - 1)//2)*(W - 2)//((W - 2)*B)"), "(H - 1)//2");
  EXPECT_EQ(Spelled("(B*S + S - 1)//S"), "(B*S + S - 1)//S");
  EXPECT_EQ(Spelled("(B*(S + 1) + S)//(S + 1)"), "B");
  EXPECT_EQ(CeilDiv(D("B*S"), D("S")), D("B"));
}

TEST_F(SimplifyTest, WindowPadding) {
  EXPECT_EQ(Spelled("H + (7 - H % 7) % 7"), "7*((H + 6)//7)");
  EXPECT_EQ(Spelled("(H + (7 - H % 7) % 7) % 7"), "0");
  EXPECT_EQ(Spelled("H//4 + (7 - H//4 % 7) % 7"), "7*((H + 24)//28)");
}

TEST_F(SimplifyTest, SamePadding) {
  const Dim height = D("H");
  const Dim padding = Max(((CeilDiv(height, 2) - 1) * 2) + 3 - height, 0);
  const Dim before = FloorDiv(padding, 2);
  const Dim padded = height + before + (padding - before);
  EXPECT_EQ(ToString(FloorDiv(padded - 3, 2) + 1), "(H + 1)//2");
}

TEST_F(SimplifyTest, Clamps) {
  EXPECT_EQ(Spelled("min(S, P + S)"), "S");
  EXPECT_EQ(Spelled("min(min(S, 6), 4)"), "min(S, 4)");
  EXPECT_EQ(Spelled("max(0, min(S, 6) - 1)"), "max(min(S, 6) - 1, 0)");
  EXPECT_EQ(Spelled("S - min(S, 1)"), "max(S - 1, 0)");
  EXPECT_EQ(Spelled("max(5 - S, 0)"), "max(5 - S, 0)");
  EXPECT_EQ(Spelled("min(S, 2) + max(S - 2, 0)"), "S");
  EXPECT_EQ(Spelled("min(S, max(S - 2, 0))"), "max(S - 2, 0)");
  EXPECT_EQ(Spelled("max(min(T, P + S) - min(T, P), 0)"), "min(P + S, T) - min(P, T)");
  EXPECT_EQ(Spelled("min(B*(S//2), B*S)"), "B*(S//2)");
}

TEST_F(SimplifyTest, TheEndsOfInt64MeanNoLimit) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(Min(D("P + S"), kMost), D("P + S"));
  EXPECT_EQ(Max(D("S") - kMost, 0), Dim(0));
  EXPECT_EQ(Max(D("S + 1"), -kMost - 1), D("S + 1"));
}

TEST_F(SimplifyTest, Broadcasting) {
  EXPECT_EQ(Spelled("broadcast(S, 1)"), "S");
  EXPECT_EQ(Spelled("broadcast(S, 0)"), "0");
  EXPECT_EQ(Spelled("broadcast(T, S + 2)"), "S + 2");
  EXPECT_EQ(Spelled("broadcast(T, broadcast(S, T))"), "broadcast(S, T)");
  EXPECT_TRUE(CanBroadcast(D("broadcast(S, T)"), D("T")).is_true());
}

TEST_F(SimplifyTest, Selection) {
  EXPECT_EQ(Select(C("S < 4"), D("S"), 4), D("min(S, 4)"));
  EXPECT_EQ(Select(C("S == 0"), 0, D("S")), D("S"));
  EXPECT_EQ(Select(C("S == -1"), 1, D("S")), D("S"));
  EXPECT_FALSE(Select(Cond(), 1, 2).known());
}

TEST_F(SimplifyTest, TruncatingDivision) {
  EXPECT_EQ(TruncDiv(-7, 2), Dim(-3));
  EXPECT_EQ(TruncDiv(D("S"), 2), D("S//2"));
  EXPECT_EQ(TruncDiv(D("2*S - 4"), 2), D("S - 2"));
  EXPECT_EQ(TruncDiv(D("-S"), 2), D("-(S//2)"));
}

TEST_F(SimplifyTest, WhatCannotBeComputedIsUnknown) {
  constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
  EXPECT_FALSE((D("S") + Dim()).known());
  EXPECT_FALSE(FloorDiv(D("S"), 0).known());
  EXPECT_FALSE(FloorDiv(kLeast, -1).known());
  EXPECT_FALSE((D("S*4") * (std::int64_t{1} << 62)).known());
  EXPECT_FALSE(Eq(Dim(), Dim()).known());
  EXPECT_TRUE(And(Cond(), Cond(false)).is_false());
  EXPECT_EQ(Product(std::vector{Dim(), Dim(0)}), Dim(0));
}

TEST_F(SimplifyTest, GrowthEndsAtTheCaps) {
  Dim sum = 0;
  Dim nest = D("S");
  Dim power = D("S + 1");
  for (int i = 0; i < 300; ++i) {
    sum = sum + env_.NewSymbol({.name = "part"});
    nest = FloorDiv(nest + 1, D("T"));
    power = power * power;
  }
  EXPECT_FALSE(sum.known());
  EXPECT_FALSE(nest.known());
  EXPECT_FALSE(power.known());
}

}  // namespace
}  // namespace bbc::core
