#include "dims/env.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dims/sizes_fixture.h"

namespace bbc::core {
namespace {

TEST(SymbolNameTest, IsAUniquePythonIdentifier) {
  DimEnv env;
  const auto named = [&](const char* name) { return ToString(env.NewSymbol({.name = name})); };
  EXPECT_EQ(named("batch_size"), "batch_size");
  EXPECT_EQ(named("batch size"), "batch_size_2");
  EXPECT_EQ(named("batch_size_3"), "batch_size_3");
  EXPECT_EQ(named("batch_size"), "batch_size_4");
  EXPECT_EQ(named("past + seq"), "past_seq");
  EXPECT_EQ(named("höhe"), "höhe");
  EXPECT_EQ(named("批次"), "批次");
  EXPECT_EQ(named("a×b\xff"), "a_b");
  EXPECT_EQ(named("?"), "dim");
  EXPECT_EQ(named("3d"), "dim_3d");
  EXPECT_EQ(named("lambda"), "lambda_");
  EXPECT_EQ(named("max"), "max_");
  EXPECT_EQ(env.ParseDim("höhe"), env.SymbolDim(env.FindSymbol("höhe")));
}

class ParseTest : public SizesFixture {};

TEST_F(ParseTest, FollowsPython) {
  EXPECT_EQ(Spelled("-7//2"), "-4");
  EXPECT_EQ(Spelled("7 % -2"), "-1");
  EXPECT_EQ(Spelled(" 2 - 3*4 -1 "), "-11");
  EXPECT_EQ(C("S == 1 or T == 1 and P == 1"), C("S == 1 or (T == 1 and P == 1)"));
}

TEST_F(ParseTest, RefusesWhatIsNotAFormula) {
  for (const char* text : {"", "?", "S +", "(S", "S)", "S T", "2S", "Q", "S/2", "S**2", "S//0",
                           "min(S)", "min(S, T", "S == 1", "99999999999999999999", "\xff"}) {
    EXPECT_FALSE(env_.ParseDim(text)) << text;
  }
  for (const char* text : {"S", "True or S", "1 < S <", "(S == 1) + 1 == 2", "S = 1"}) {
    EXPECT_FALSE(env_.ParseCond(text)) << text;
  }
}

TEST_F(ParseTest, RefusesDeepNesting) {
  EXPECT_FALSE(env_.ParseDim(std::string(100000, '(') + "S" + std::string(100000, ')')));
  EXPECT_FALSE(env_.ParseDim(std::string(100000, '-') + "S"));
}

class SubstituteTest : public SizesFixture {};

TEST_F(SubstituteTest, MovesAFormulaToAnotherEnv) {
  DimEnv pattern;
  pattern.NewSymbol({.name = "n"});
  const Dim formula = pattern.ParseDim("min(2*n, 8)//2").value_or(Dim());
  EXPECT_EQ(Substitute(formula, [&](SymbolId) { return D("P + S"); }), D("min(2*P + 2*S, 8)//2"));
}

class CounterexampleTest : public SizesFixture {
 protected:
  std::string Find(const char* condition, Interval range, const std::vector<Cond>& given = {}) {
    const std::vector<Interval> ranges(env_.symbol_count(), range);
    const std::optional<Witness> witness = FindCounterexample(C(condition), given, ranges);
    if (!witness) return "none";
    std::string text;
    for (const auto& [id, value] : *witness) absl::StrAppend(&text, env_.symbol(id).name, value);
    return text;
  }
};

TEST_F(CounterexampleTest, IsNextToTheLimit) {
  EXPECT_EQ(Find("S <= 136", {1, 512}), "S137");
  EXPECT_EQ(Find("S <= 136", {200, 512}), "S200");
  EXPECT_EQ(Find("S <= 136", {1, 136}), "none");
  EXPECT_EQ(Find("S >= 400", {1, 16000}), "S399");
  EXPECT_EQ(Find("H % 32 == 0", {32, 64}), "H33");
}

TEST_F(CounterexampleTest, RespectsWhatIsGiven) {
  EXPECT_EQ(Find("H <= 100", {1, 512}, {C("H % 32 == 0")}), "H128");
  EXPECT_EQ(Find("T <= 512", {1, 600}, {C("T == P + S")}), "S512T513P1");
  EXPECT_EQ(Find("P + S <= 512", {1, 300}), "S213P300");
}

TEST_F(CounterexampleTest, ToFalseMeetsAllThatIsGiven) {
  EXPECT_EQ(Find("S < 0", {1, 512}, {C("S >= 400"), C("H % 32 == 0"), C("W == 2*H")}),
            "S400H32W64");
  EXPECT_EQ(Find("S < 0", {1, 512}, {C("H % 32 == 0"), C("S >= 600")}), "none");
}

}  // namespace
}  // namespace bbc::core
