// Each property is checked against plain integer arithmetic. --gtest_random_seed moves the seeds.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dims/dim.h"
#include "dims/env.h"
#include "dims/random_formulas.h"
#include "dims/size_range.h"

namespace bbc::core {
namespace {

void ForSeeds(unsigned count, absl::FunctionRef<void(RandomFormulas&)> check) {
  const unsigned first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) * count;
  for (unsigned seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomFormulas random(seed);
    check(random);
  }
}

template <typename Handle>
auto ValueAtPoint(Handle formula, const SamplePoint& point) {
  return Evaluate(formula, [&](SymbolId id) { return point[id.index()]; });
}

// At the points where all of `given` hold and the sample has a value, `built` has that value.
template <typename Handle, typename Value>
void ExpectAgreement(const RandomFormulas& random, const SampledFormula<Handle, Value>& sample,
                     Handle built, const std::vector<SampledCond>& given = {}) {
  if (!built.known()) return;
  for (std::size_t i = 0; i < random.points().size(); ++i) {
    const auto holds = [&](const SampledCond& fact) { return fact.values[i] == true; };
    if (!sample.values[i] || !std::ranges::all_of(given, holds)) continue;
    if (ValueAtPoint(built, random.points()[i]) == sample.values[i]) continue;
    std::string facts;
    for (const SampledCond& fact : given) facts += "\ngiven " + fact.text;
    FAIL() << sample.text << "\nbecame " << ToString(built) << "\nwhich is wrong at "
           << testing::PrintToString(random.points()[i]) << facts;
  }
}

// Learns a few conditions that hold together at some point.
std::vector<SampledCond> LearnRandomFacts(RandomFormulas& random) {
  const auto point = static_cast<std::size_t>(random.Below(std::ssize(random.points())));
  std::vector<SampledCond> facts;
  for (int attempt = 0; attempt < 12 && facts.size() < 3; ++attempt) {
    const SampledCond fact = random.NextCond(1 + (attempt % 2));
    if (fact.values[point] != true || fact.built.is_true()) continue;
    random.env().Learn(fact.built);
    EXPECT_TRUE(!fact.built.known() || Prove(fact.built) == Truth::kYes) << fact.text;
    facts.push_back(fact);
  }
  return facts;
}

Cond Conjunction(const std::vector<Cond>& parts) {
  Cond all(true);
  for (const Cond part : parts) all = And(all, part);
  return all;
}

TEST(DimPropertyTest, OperatorsAgreeWithIntegers) {
  ForSeeds(600, [](RandomFormulas& random) {
    const SampledDim dim = random.NextDim(4);
    ExpectAgreement(random, dim, dim.built);
    const Interval bounds = Bounds(dim.built);
    for (const std::optional<std::int64_t> value : dim.values) {
      if (!value) continue;
      ASSERT_LE(bounds.min.value_or(*value), *value) << dim.text;
      ASSERT_GE(bounds.max.value_or(*value), *value) << dim.text;
    }
  });
}

TEST(DimPropertyTest, ConditionsAgreeWithIntegers) {
  ForSeeds(600, [](RandomFormulas& random) {
    const SampledCond condition = random.NextCond(3);
    ExpectAgreement(random, condition, condition.built);
  });
}

TEST(DimPropertyTest, LearningIsSoundAndPopUndoesIt) {
  ForSeeds(300, [](RandomFormulas& random) {
    const SampledDim dim = random.NextDim(3);
    const SampledCond condition = random.NextCond(2);
    random.env().Push();
    const std::vector<SampledCond> facts = LearnRandomFacts(random);
    ExpectAgreement(random, dim, Simplify(dim.built), facts);
    ExpectAgreement(random, condition, Simplify(condition.built), facts);
    const SampledCond later = random.NextCond(3);
    ExpectAgreement(random, later, later.built, facts);
    random.env().Pop();
    ExpectAgreement(random, dim, Simplify(dim.built));
    ExpectAgreement(random, condition, Simplify(condition.built));
  });
}

TEST(DimPropertyTest, DivisibilityIsUsedSoundly) {
  ForSeeds(300, [](RandomFormulas& random) {
    const std::vector<SampledCond> facts = {random.NextDivisibility(), random.NextDivisibility()};
    for (const SampledCond& fact : facts) random.env().Learn(fact.built);
    const SampledDim dim = random.NextDim(4);
    ExpectAgreement(random, dim, dim.built, facts);
    const SampledCond condition = random.NextCond(2);
    ExpectAgreement(random, condition, Conjunction(PlainestForm(condition.built)), facts);
  });
}

TEST(DimPropertyTest, PlainestFormIsEquivalent) {
  ForSeeds(400, [](RandomFormulas& random) {
    std::vector<SampledCond> facts;
    if (random.Below(3) == 0) facts = LearnRandomFacts(random);
    const SampledCond condition = random.NextCond(2);
    const std::vector<Cond> parts = PlainestForm(condition.built);
    ExpectAgreement(random, condition, Conjunction(parts), facts);
    if (!condition.built.known() || Conjunction(parts).is_false()) return;
    for (const Cond part : parts) random.env().Learn(part);
    EXPECT_EQ(Prove(condition.built), Truth::kYes)
        << ToString(condition.built) << "\nis " << ToString(Conjunction(parts));
  });
}

TEST(DimPropertyTest, PlainestTogetherIsEquivalent) {
  ForSeeds(300, [](RandomFormulas& random) {
    const std::vector given = {random.NextCond(2), random.NextCond(1), random.NextCond(1)};
    const std::vector built = {given[0].built, given[1].built, given[2].built};
    if (!std::ranges::all_of(built, &Cond::known)) return;
    const std::vector<Restated> restated = PlainestTogether(random.env(), built);
    for (std::size_t i = 0; i < random.points().size(); ++i) {
      const auto has_value = [&](const SampledCond& each) { return each.values[i].has_value(); };
      const auto held = [&](const SampledCond& each) { return each.values[i] == true; };
      const auto holds = [&](const Restated& each) {
        return ValueAtPoint(each.condition, random.points()[i]) == true;
      };
      if (!std::ranges::all_of(given, has_value)) continue;
      ASSERT_EQ(std::ranges::all_of(restated, holds), std::ranges::all_of(given, held))
          << ToString(Conjunction(built));
    }
  });
}

// Of the first symbol alone, and not linear in it.
Cond RandomProductCondition(RandomFormulas& random) {
  const Dim size = random.env().SymbolDim(SymbolId(0));
  const auto factor = [&] {
    const Dim cut = FloorDiv(size + random.Below(9) - 4, 1 + random.Below(4));
    return random.Below(4) == 0 ? Min(cut, random.Below(200)) : cut;
  };
  const Dim first = factor();
  const Dim second = factor();
  const std::int64_t scale = 1 + random.Below(300);
  const std::int64_t limit = random.Below(scale * scale);
  switch (random.Below(4)) {
    case 0:
      return Eq(first * second, limit % 40);
    case 1:
      return Le(first * second, limit);
    case 2:
      return Ge((first * second) - (size * scale), limit);
    default:
      return Eq(Mod(Min(first, scale), size + 1), 0);
  }
}

TEST(DimPropertyTest, ASolvedProductIsEquivalent) {
  int solved = 0;
  ForSeeds(150, [&](RandomFormulas& random) {
    const Cond condition = RandomProductCondition(random);
    const Cond plain = Conjunction(PlainestForm(condition));
    solved += static_cast<int>(plain != condition);
    for (std::int64_t size = 0; size < 100'000; size += 1 + (size / 500 * 97)) {
      ASSERT_EQ(ValueAtPoint(plain, {size}), ValueAtPoint(condition, {size}))
          << ToString(condition) << "\nis " << ToString(plain) << " at " << size;
    }
  });
  EXPECT_GT(solved, 100);
}

TEST(DimPropertyTest, AnOfferedRangeImpliesItsCondition) {
  ForSeeds(900, [](RandomFormulas& random) {
    const Cond condition = random.NextCond(2).built;
    if (SymbolsOf(condition) != std::vector{SymbolId(0)} || random.points()[47][0] != 47) return;
    const std::int64_t min = random.Below(20);
    const SizeRange asked =
        Tightened({min, min + random.Below(1 + random.Below(200)), 1 + random.Below(8)});
    const std::optional<SizeRange> offered = LongestRangeWhere(condition, asked);
    bool any_works = false;
    for (std::int64_t size = 0; size < 300; ++size) {
      const std::optional<bool> holds = ValueAtPoint(condition, {size});
      if (!holds) return;
      const bool works = asked.Contains(size) && *holds;
      any_works |= works;
      ASSERT_TRUE(works || !offered || !offered->Contains(size))
          << ToString(condition) << " at " << size;
    }
    EXPECT_EQ(offered.has_value(), any_works) << ToString(condition);
  });
}

TEST(DimPropertyTest, WhatIsPrintedReadsBack) {
  ForSeeds(400, [](RandomFormulas& random) {
    const SampledDim dim = random.NextDim(4);
    const SampledCond condition = random.NextCond(2);
    const std::optional<Dim> dim_read = random.env().ParseDim(ToString(dim.built));
    const std::optional<Cond> condition_read = random.env().ParseCond(ToString(condition.built));
    ASSERT_EQ(dim_read.has_value(), dim.built.known()) << ToString(dim.built);
    ASSERT_EQ(condition_read.has_value(), condition.built.known()) << ToString(condition.built);
    ExpectAgreement(random, dim, dim_read.value_or(Dim()));
    ExpectAgreement(random, condition, condition_read.value_or(Cond()));
  });
}

TEST(DimPropertyTest, SubstitutionAgreesWithEvaluation) {
  ForSeeds(300, [](RandomFormulas& random) {
    const SampledDim dim = random.NextDim(3);
    const SampledCond condition = random.NextCond(2);
    const auto index = static_cast<std::size_t>(random.Below(std::ssize(random.points())));
    const SamplePoint point = random.points()[index];
    const auto first = [&](SymbolId id) {
      return id.index() == 0 ? std::optional<Dim>(point[0]) : std::nullopt;
    };
    if (dim.built.known() && dim.values[index]) {
      EXPECT_EQ(ValueAtPoint(Substitute(dim.built, first), point), dim.values[index]) << dim.text;
    }
    if (condition.built.known() && condition.values[index]) {
      EXPECT_EQ(ValueAtPoint(Substitute(condition.built, first), point), condition.values[index])
          << condition.text;
    }
  });
}

TEST(DimPropertyTest, CounterexamplesAreRealAndSeldomMissed) {
  int possible = 0;
  int missed = 0;
  ForSeeds(400, [&](RandomFormulas& random) {
    const Cond condition = random.NextCond(2).built;
    const std::vector given = {random.NextCond(1).built};
    const auto refutes = [&](const SamplePoint& point) {
      return ValueAtPoint(condition, point) == false && ValueAtPoint(given[0], point) == true;
    };
    const auto example = std::ranges::find_if(random.points(), refutes);
    if (example == random.points().end()) return;
    ++possible;
    const std::optional<Witness> witness =
        FindCounterexample(condition, given, std::vector(3, Interval{0, 50}));
    missed += static_cast<int>(!witness);
    SamplePoint point = *example;
    for (const auto& [id, value] : witness.value_or(Witness())) point[id.index()] = value;
    EXPECT_TRUE(refutes(point)) << ToString(condition) << " given " << ToString(given[0]);
    EXPECT_TRUE(std::ranges::all_of(point, [](std::int64_t x) { return 0 <= x && x <= 50; }));
  });
  EXPECT_LT(missed * 20, possible);
}

}  // namespace
}  // namespace bbc::core
