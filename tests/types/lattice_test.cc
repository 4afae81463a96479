#include "types/lattice.h"

#include <random>

#include "gmock/gmock.h"

namespace bbc::core {
namespace {

using ::testing::HasSubstr;

std::string RefusalOf(const std::vector<TypeNode>& nodes) {
  const std::vector<LatticeError> errors = Lattice().Register(nodes);
  return errors.empty() ? "" : errors[0].message;
}

TEST(Lattice, HasTheDialectsTypesAndEveryElementType) {
  const Lattice lattice;
  const TypeNode& i64 = lattice[lattice.FindByDenotation("ai.bytesandbrains.tensor.i64")];
  EXPECT_EQ(i64.id, "tensor.i64");
  EXPECT_EQ(i64.wire_hash, 0x010A);
  EXPECT_EQ(i64.ffi_name, "bb_tensor_i64_t");
  EXPECT_EQ(lattice[lattice.Find("scalar.i32")].wire_hash, 0x0205);
  EXPECT_EQ(lattice[lattice.Find("bytes")].denotation, "ai.bytesandbrains.opaque");
  for (int code = 1; code <= kLastElementType; ++code) {
    EXPECT_TRUE(lattice.IsSubtype(TypeId(code), lattice.Find("tensor"))) << code;
  }
}

TEST(Lattice, DescribesSetsThatNoNodeNames) {
  const Lattice lattice;
  const TypeSet floats = {ElementType::kF32, ElementType::kF16};
  EXPECT_EQ(lattice.Describe(floats), "f32 or f16");
  EXPECT_EQ(lattice.Cover(floats), lattice.Find("tensor"));
  EXPECT_EQ(lattice.Describe(lattice.Leaves(lattice.Find("scalar"))), "scalar");
}

TEST(Lattice, RefusesClashesMissingParentsAndCycles) {
  EXPECT_THAT(RefusalOf({{.id = "bytes", .parent = "any"}}), HasSubstr("already"));
  EXPECT_THAT(RefusalOf({{.id = "a", .parent = "any", .wire_hash = 0x0101}}),
              HasSubstr("`tensor.f32`"));
  EXPECT_THAT(RefusalOf({{.id = "a", .parent = "any", .denotation = "bb.trigger"}}),
              HasSubstr("`trigger`"));
  EXPECT_THAT(RefusalOf({{.id = "a", .parent = "tensr"}}), HasSubstr("not a type"));
  EXPECT_THAT(RefusalOf({{.id = "a", .parent = "bytes"}}), HasSubstr("concrete"));
  EXPECT_THAT(RefusalOf({{.id = "a", .parent = "b", .abstract = true},
                         {.id = "b", .parent = "a", .abstract = true}}),
              HasSubstr("cycle"));
  EXPECT_THAT(RefusalOf(std::vector<TypeNode>(kMaxTypes)), HasSubstr("room"));
}

TEST(Lattice, MeetAndJoinAgreeWithLeafSetsOnRandomTrees) {
  std::mt19937 random(7);
  std::vector<std::string> parents = {"any", "tensor"};
  std::vector<TypeNode> nodes;
  for (int i = 0; i < 60; ++i) {
    nodes.push_back({.id = "t" + std::to_string(i),
                     .parent = parents[random() % parents.size()],
                     .abstract = random() % 3 == 0});
    if (nodes.back().abstract) parents.push_back(nodes.back().id);
  }
  std::ranges::shuffle(nodes, random);
  Lattice lattice;
  ASSERT_TRUE(lattice.Register(nodes).empty());
  for (const TypeId a : lattice.ids()) {
    for (const TypeId b : lattice.ids()) {
      const TypeId meet = lattice.Meet(a, b);
      const TypeId join = lattice.Join(a, b);
      ASSERT_EQ(meet ? lattice.Leaves(meet) : TypeSet(), lattice.Leaves(a) & lattice.Leaves(b));
      ASSERT_TRUE(lattice.IsSubtype(a, join) && lattice.IsSubtype(b, join));
      ASSERT_EQ(join, lattice.Join(b, a));
    }
  }
}

}  // namespace
}  // namespace bbc::core
