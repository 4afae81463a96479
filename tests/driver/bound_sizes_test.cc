#include <string>
#include <vector>

#include "driver/support.h"
#include "gmock/gmock.h"

namespace bbc::test {
namespace {

constexpr std::string_view kMaskedGraph = R"(
    g (float[past] cache, float[seq] x, float[total] mask) => (y, found) {
      all = Concat<axis = 0>(cache, x)
      y = Add(all, mask)
      [find] found = NonZero(y)
    })";

Result CompileMasked(std::string_view dims) {
  return CompileGraph(kMaskedGraph,
                      Compiler(Bindings::FromJson("{\"dims\": {" + std::string(dims) + "}}")));
}

// The fresh result, and the artifact as a runtime loads it.
std::vector<TypedModel> BothWays(const Result& result) {
  return {result, Artifact::LoadBytes(BytesOf(result))};
}

TEST(BoundSizes, SizesOutsideThemAreRefused) {
  for (const TypedModel& model : BothWays(
           CompileMasked(R"("seq": "2..8:2", "total": "past+seq in 2..10", "nonzero": "0..5")"))) {
    EXPECT_THAT(model.AtSizes({{"past", 3}, {"seq", 4}}).shape("mask"),
                testing::Optional(testing::ElementsAre(7)));
    EXPECT_EQ(Messages(model.AtSizes({{"past", 0}, {"seq", 3}})),
              "invalid-sizes: `seq` is 3, but it is bound to 2..8:2\n");
    EXPECT_EQ(Messages(model.AtSizes({{"past", 3}, {"seq", 8}})),
              "invalid-sizes: `total` is 11, but it is bound to past + seq in 2..10\n");
    EXPECT_THAT(Messages(model.AtShapes({{"cache", {3}}, {"x", {4}}, {"mask", {8}}})),
                testing::HasSubstr("`total` is 8 in `mask`, but it is bound to past + seq in "
                                   "2..10, which is 7"));
    EXPECT_THAT(model.AtSizes({{"past", 3}, {"seq", 4}, {"nonzero", 5}}).shape("found"),
                testing::Optional(testing::ElementsAre(1, 5)));
    EXPECT_FALSE(model.AtSizes({{"past", 3}, {"seq", 4}, {"nonzero", 6}}).ok());
    EXPECT_FALSE(model.AtSizes({{"past", 0}, {"seq", 2}, {"nonzero", 3}}).ok());
  }
}

TEST(BoundSizes, TheSignatureStatesThem) {
  for (const TypedModel& model : BothWays(CompileMasked(
           R"("past": 4, "seq": "2..9:2", "total": "past+seq", "nonzero": "0..5")"))) {
    const Signature signature = model.signature();
    ASSERT_EQ(signature.dims.size(), 3U);
    EXPECT_EQ(signature.dims[1].range, SizeRange({2, 8, 2}));
    EXPECT_EQ(signature.dims[2].formula, "past + seq");
    EXPECT_FALSE(signature.dims[2].range);
    ASSERT_EQ(signature.data_dims.size(), 1U);
    EXPECT_EQ(signature.data_dims[0].max, "seq + 4");
    EXPECT_EQ(signature.data_dims[0].place.node, "find");
    EXPECT_EQ(signature.data_dims[0].range, SizeRange({0, 5}));
    EXPECT_EQ(model.FindSourceOfDim("nonzero").value_or(Value()).name, "found");
    EXPECT_FALSE(model.AtSizes({{"seq", 2}, {"total", 7}}).ok());
  }
}

TEST(BoundSizes, CompilingTheArtifactChangesNothing) {
  for (const std::string_view spec :
       {R"({"dims": {"total": "past+seq", "nonzero": "0..5"}})",
        R"({"dims": {"past": 4, "total": "past+seq in 5..9"}})",
        R"({"dims": {"past": 4, "seq": 1, "total": "past+seq"}})",
        R"({"dims": {"past": 4}, "inputs": {"mask": "[past+seq]", "x": "[1..8]"}})"}) {
    const Compiler compiler(Bindings::FromJson(spec));
    const std::string bytes = BytesOf(CompileGraph(kMaskedGraph, compiler));
    EXPECT_TRUE(BytesOf(Compiler().CompileBytes(bytes)) == bytes) << spec;
    EXPECT_TRUE(BytesOf(compiler.CompileBytes(bytes)) == bytes) << spec;
  }
}

TEST(BoundSizes, AStepIsSetFromCode) {
  const auto with_step = [](int step) {
    return CompileGraph(kMaskedGraph, Compiler(Bindings().SetDim("past", 0, 10, step)));
  };
  EXPECT_EQ(with_step(4).signature().dims[0].range, SizeRange({0, 8, 4}));
  EXPECT_THAT(Findings(with_step(0)), testing::ElementsAre("invalid-spec"));
}

TEST(BoundSizes, APromiseBoundsTheRoomForData) {
  const std::string ranges = R"("past": "0..90", "seq": "1..10", "total": "past+seq")";
  for (const auto& [promise, bytes] : {std::pair("null", 800U), {R"("0..5")", 40U}}) {
    for (const TypedModel& model : BothWays(CompileMasked(ranges + ", \"nonzero\": " + promise))) {
      const ArenaPlan plan = model.PlanArena();
      ASSERT_TRUE(plan.ok());
      EXPECT_EQ(plan.values[ValueNamed(model, "found").index].bytes, bytes);
    }
  }
}

}  // namespace
}  // namespace bbc::test
