#include "solve/engine/type_vars.h"

#include "gmock/gmock.h"

namespace bbc::core {
namespace {

constexpr TypeSet kHalfOrFull = {ElementType::kF16, ElementType::kF32};

TEST(TypeVars, NarrowingOneMemberSettlesTheClassAndWakesItsWatchers) {
  TypeVars vars;
  const TypeVar a = vars.New(kHalfOrFull, {});
  const TypeVar b = vars.New(kHalfOrFull, {});
  vars.Watch(b, 7);
  ASSERT_TRUE(vars.Equate(a, b));
  EXPECT_THAT(vars.TakeWoken(), ::testing::IsEmpty());
  ASSERT_TRUE(vars.Narrow(a, ElementType::kF16, {.node = NodeId(3)}));
  EXPECT_EQ(vars.Types(b), TypeSet(ElementType::kF16));
  EXPECT_EQ(vars.Origin(b).node, NodeId(3));
  EXPECT_THAT(vars.TakeWoken(), ::testing::ElementsAre(7));
}

TEST(TypeVars, AConflictChangesNothing) {
  TypeVars vars;
  const TypeVar a = vars.New(kHalfOrFull, {});
  EXPECT_FALSE(vars.Equate(a, vars.New(ElementType::kI64, {})));
  EXPECT_EQ(vars.Types(a), kHalfOrFull);
}

TEST(TypeVars, ATrialIsUndone) {
  TypeVars vars;
  const TypeVar a = vars.New(kHalfOrFull, {});
  const TypeVar b = vars.New(ElementType::kF32, {});
  vars.Watch(a, 1);
  const std::size_t mark = vars.BeginTrial();
  ASSERT_TRUE(vars.Equate(a, b));
  vars.EndTrial(mark);
  EXPECT_EQ(vars.Types(a), kHalfOrFull);
  EXPECT_NE(vars.Root(a), vars.Root(b));
  EXPECT_THAT(vars.TakeWoken(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace bbc::core
