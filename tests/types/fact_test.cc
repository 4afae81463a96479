#include "types/fact.h"

#include "gtest/gtest.h"

namespace bbc::core {
namespace {

TEST(FactTable, JoinKeepsOnlyWhatBothHave) {
  FactTable facts;
  const Fact* a = facts.Intern({.shape = {2}, .contents = {.elements = {Dim(1), Dim(2)}}});
  const Fact* b = facts.Intern({.shape = {2}, .contents = {.elements = {Dim(1), Dim(3)}}});
  EXPECT_EQ(facts.Join(a, b),
            facts.Intern({.shape = {2}, .contents = {.elements = {Dim(1), Dim()}}}));
  EXPECT_EQ(facts.Join(a, facts.Intern({.shape = {3}})), facts.Intern({.shape = Shape::OfRank(1)}));
  EXPECT_EQ(facts.Join(a, facts.Intern({.form = Form().Inside(Container::kOptional)})),
            facts.unknown());
}

TEST(DescribeType, ShowsContainers) {
  const Form form = Form().Inside(Container::kMap, ElementType::kI64).Inside(Container::kSequence);
  EXPECT_EQ(DescribeType(Lattice(), ElementType::kF32, {.form = form}), "seq(map(i64, f32))");
  EXPECT_TRUE(form.Inner().Inner().plain());
}

}  // namespace
}  // namespace bbc::core
