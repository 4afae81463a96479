// The work of a proof does not grow with what else has been learned.

#include <gtest/gtest.h>

#include <vector>

#include "dims/dim.h"
#include "dims/effort.h"
#include "dims/env.h"
#include "dims/prove/linear.h"
#include "dims/prove/premises.h"
#include "dims/sizes_fixture.h"

namespace bbc::core {
namespace {

class EffortTest : public SizesFixture {
 protected:
  Dim NewSize() { return env_.NewSymbol({.name = "size"}); }

  static std::vector<const CondNode*> FactsUsedFor(Cond condition) {
    return PremisesOf(*condition.node()).facts;
  }
};

TEST_F(EffortTest, UnrelatedRequirementsAreNoPremises) {
  Learn("S <= T");
  for (int i = 0; i < 10000; ++i) env_.Learn(Le(NewSize(), NewSize()));
  EXPECT_EQ(FactsUsedFor(C("S <= P")).size(), 1);
  EXPECT_TRUE(C("S <= T + P").is_true());
}

TEST_F(EffortTest, ASharedSymbolBringsOnlyAFewPremises) {
  for (int i = 0; i < 200; ++i) env_.Learn(Le(D("B"), NewSize()));
  EXPECT_LE(FactsUsedFor(C("B <= S")).size(), 12);
}

TEST_F(EffortTest, ABroadcastWithAnotherSizeIsNoPremise) {
  Require(CanBroadcast(D("S"), D("T")));
  EXPECT_EQ(FactsUsedFor(C("S <= P")).size(), 0);
  EXPECT_TRUE(C("S == T or S <= 1 or T <= 1").is_true());
}

TEST_F(EffortTest, AFactOutlivesTheSymbolThatItWasLearnedAbout) {
  Learn("T <= H");
  Learn("T == P + S");
  EXPECT_EQ(FactsUsedFor(C("H <= W")).size(), 1);
  EXPECT_TRUE(C("S <= H").is_true());
}

TEST_F(EffortTest, ASpentBudgetLeavesConditionsUndecided) {
  Learn("S <= T");
  Learn("T <= P");
  env_.effort().Spend(Effort::kMost);
  const Cond chained = C("S <= P");
  EXPECT_EQ(Prove(chained), Truth::kUnknown);
  EXPECT_TRUE(C("S + 1 >= 1").is_true());
  env_.effort().Grant(Effort::kMost);
  EXPECT_TRUE(C("S <= P + 1").is_true());
}

TEST(EliminationTest, GivesUpWhenItsEffortIsSpent) {
  // x0 < x1 < ... < x0
  std::vector<LinearConstraint> cycle(kMaxLinearVariables, {.constant = -1});
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    cycle[i].coefficients[i] = -1;
    cycle[i].coefficients[(i + 1) % cycle.size()] = 1;
  }
  int ample = 100;
  EXPECT_TRUE(IsInfeasible(cycle, cycle.size(), ample));
  int scant = 30;
  EXPECT_FALSE(IsInfeasible(cycle, cycle.size(), scant));
  EXPECT_EQ(scant, 0);
}

}  // namespace
}  // namespace bbc::core
