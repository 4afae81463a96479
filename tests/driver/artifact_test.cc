#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "bbc/bbc.h"
#include "driver/support.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

Artifact ArtifactOf(std::string_view graph, const Bindings& bindings = Bindings()) {
  return Artifact::LoadBytes(BytesOf(CompileGraph(graph, Compiler(bindings))));
}

std::string ModelWithRecord(std::string_view record) {
  return fmt::format(R"(<ir_version: 10, opset_import: ["" : 21],
                         metadata_props: ["bbc.artifact" : "{}"]>
                        g (float[2] x) => (float[2] y) {{ y = Neg(x) }})",
                     record);
}

TEST(LoadedArtifact, KnowsTheElementsOfItsInputs) {
  const Artifact artifact =
      ArtifactOf("g (int64[4] ids, float[N] table) => (y) { [embed] y = Gather(table, ids) }",
                 Bindings().SetInput("ids", "in 0..7"));
  const Value ids = ValueNamed(artifact, "ids");
  const ElementBounds taken = ids.elements.value_or(ElementBounds());
  EXPECT_EQ(taken.min.formula, "-N");
  EXPECT_EQ(taken.max.formula, "N - 1");
  EXPECT_EQ(taken.place.node, "embed");
  EXPECT_EQ(ids.promised_elements.value_or(ElementBounds()).max.size, 7);
}

TEST(LoadedArtifact, KnowsWhatTheResultKnew) {
  constexpr std::string_view kGraph = R"(
      g (float[B, "past length"] p, float[B, S] x, float[?] free) => (y, n, list, f) {
        y = Concat<axis = 1>(p, x)
        n = NonZero(y)
        list = SequenceConstruct(x, x)
        f = Neg(free)
      })";
  const Result result = CompileGraph(kGraph);
  const Artifact artifact = ArtifactOf(kGraph);
  ASSERT_EQ(Messages(artifact), "");
  ASSERT_EQ(artifact.value_count(), result.value_count());
  for (std::size_t i = 0; i < result.value_count(); ++i) {
    const Value solved = result.value(i).value_or(Value());
    EXPECT_EQ(ValueNamed(artifact, solved.name).text, solved.text);
    EXPECT_EQ(ValueNamed(artifact, solved.name).stage, solved.stage) << solved.name;
  }
  const SizedModel sized = artifact.AtShapes({{"p", {2, 0}}, {"x", {2, 5}}, {"free", {7}}});
  EXPECT_THAT(sized.shape("y"), Optional(ElementsAre(2, 5))) << Messages(sized);
  EXPECT_THAT(sized.shape("f"), Optional(ElementsAre(7)));
  EXPECT_FALSE(sized.shape("n"));
}

TEST(LoadedArtifact, RefusesSizesThatBreakARequirement) {
  const Artifact artifact = ArtifactOf(kPositionsGraph);
  EXPECT_THAT(artifact.AtSizes({{"B", 3}, {"S", 8}}).shape("y"), Optional(ElementsAre(3, 8)));
  const SizedModel refused = artifact.AtSizes({{"B", 3}, {"S", 9}});
  ASSERT_EQ(Messages(refused), "requirement-violated: this model needs `S <= 8`, but `S` is 9\n");
  EXPECT_EQ(refused.diagnostics()[0].place.node, "add");
  EXPECT_FALSE(refused.shape("y"));
  EXPECT_FALSE(refused.peak_memory());
}

TEST(LoadedArtifact, RefusesSizesThatBreakAnAssumption) {
  // A 0 in the target would copy the input's dim.
  const Artifact artifact = ArtifactOf(R"(g (float[A, B] x) => (y) <int64[2] swap = {1, 0}> {
    shape = Shape(x)
    swapped = Gather(shape, swap)
    y = Reshape(x, swapped) })");
  EXPECT_THAT(artifact.AtShapes({{"x", {2, 3}}}).shape("y"), Optional(ElementsAre(3, 2)));
  EXPECT_EQ(Messages(artifact.AtShapes({{"x", {2, 0}}})),
            "assumption-violated: the derived shapes assume `B >= 1`, but `B` is 0 in `x`\n");
}

TEST(LoadedArtifact, KeepsWhatABoundRangeMadeTrue) {
  const Artifact bounded = ArtifactOf(kPositionsGraph, Bindings().SetDim("S", 2, 4));
  EXPECT_TRUE(bounded.AtSizes({{"B", 1}, {"S", 4}}).ok());
  EXPECT_FALSE(bounded.AtSizes({{"B", 1}, {"S", 9}}).ok());

  // Within the range, the Slice takes all that there is.
  const Artifact sliced = ArtifactOf(R"(g (float[N] x) => (y) <int64[1] a = {0}, int64[1] b = {8}> {
    y = Slice(x, a, b) })",
                                     Bindings().SetDim("N", 1, 8));
  EXPECT_THAT(sliced.AtSizes({{"N", 5}}).shape("y"), Optional(ElementsAre(5)));
  EXPECT_THAT(sliced.AtSizes({{"N", 20}}).shape("y"),
              testing::AnyOf(std::nullopt, Optional(ElementsAre(8))));
}

TEST(LoadedArtifact, GivesShapesInsideSubgraphsAndFunctions) {
  const Artifact artifact = ArtifactOf(R"(
      g (float[N, 3] x, bool c) => (y) {
        t = acme.Halves(x)
        y = If(c) <then_branch = a () => (p) { flat = Flatten<axis = 0>(t)  p = Neg(t) },
                   else_branch = b () => (q) { q = Abs(t) }>
      }
      <domain: "acme", opset_import: ["" : 21]>
      Halves (whole) => (halves) {
        shape = Constant<value_ints = [2, -1]>()
        [split] inner = Reshape(whole, shape)
        halves = Relu(inner)
      })");
  const SizedModel sized = artifact.AtSizes({{"N", 4}});
  EXPECT_THAT(sized.shape("flat"), Optional(ElementsAre(1, 12))) << Messages(sized);
  const Value inner = artifact.FindValue("inner", "Halves").value_or(Value());
  EXPECT_THAT(sized.shape(inner.index), Optional(ElementsAre(2, 6)));
  EXPECT_FALSE(sized.shape(artifact.value_count()));
  EXPECT_FALSE(sized.shape("absent"));

  const SizedModel odd = artifact.AtSizes({{"N", 3}});
  ASSERT_THAT(Findings(odd), ElementsAre("requirement-violated"));
  EXPECT_EQ(odd.diagnostics()[0].place.node, "split");
}

TEST(LoadedArtifact, RefusesSizesThatDoNotDescribeIt) {
  const Artifact artifact = ArtifactOf(kPositionsGraph, Bindings().SetDim("B", 2));
  EXPECT_TRUE(artifact.AtSizes({{"S", 1}}).ok());
  EXPECT_TRUE(artifact.AtSizes({{"B", 2}, {"S", 1}}).ok());
  EXPECT_THAT(Messages(artifact.AtSizes({{"B", 3}, {"S", 1}})), HasSubstr("fixed to 2"));
  EXPECT_THAT(Messages(artifact.AtSizes({})), HasSubstr("no size was given for `S`"));
  EXPECT_THAT(Messages(artifact.AtSizes({{"S", -1}})), HasSubstr("no size is negative"));
  EXPECT_THAT(Messages(artifact.AtSizes({{"s", 1}})), HasSubstr("no input dim `s`"));
  EXPECT_THAT(Messages(artifact.AtShapes({{"z", {2, 1}}})), HasSubstr("no input `z`"));
  EXPECT_EQ(Messages(artifact.AtShapes({{"x", {3, 1}}})),
            "invalid-sizes: input `x` is [2, S], but was given [3, 1]\n");
  EXPECT_FALSE(artifact.AtShapes({{"x", {2}}}).ok());
  EXPECT_FALSE(artifact.AtShapes({{"x", {2, -1}}}).ok());
}

TEST(LoadedArtifact, RefusesInputsThatDisagreeOnADim) {
  const Artifact artifact = ArtifactOf("g (float[N] a, float[N] b) => (y) { y = Add(a, b) }");
  EXPECT_THAT(Messages(artifact.AtShapes({{"a", {2}}, {"b", {3}}})),
              HasSubstr("input `b` is [N], but was given [3], and `N` is 2"));
}

TEST(LoadedArtifact, DoesNotVouchForARankThatOnlyTheModelClaims) {
  // Tools declare a scalar where they know no shape.
  const Artifact artifact = ArtifactOf("g (float[2] x) => (float y) { y = acme.Op(x) }");
  EXPECT_EQ(ValueNamed(artifact, "y").stage, Stage::kUnknown);
  EXPECT_FALSE(artifact.AtSizes({}).shape("y"));
}

TEST(LoadedArtifact, TakesItsShapesFromTheFileAndNotFromRules) {
  const auto seven = [](NodeContext& node) {
    node.CopyType(0, 0);
    node.SetOutputShape(0, {7});
  };
  const Compiler compiler = CompilerBuilder().ReplaceRule("", "Neg", seven).Build();
  const Artifact artifact =
      Artifact::LoadBytes(BytesOf(CompileGraph("g (float[2] x) => (y) { y = Neg(x) }", compiler)));
  EXPECT_THAT(artifact.AtSizes({}).shape("y"), Optional(ElementsAre(7)));
}

TEST(LoadedArtifact, MustBeOne) {
  const auto load = [](const std::string& text) { return Artifact::LoadBytes(text, "m.onnxtxt"); };
  EXPECT_THAT(Findings(load(ModelText(kPositionsGraph))), ElementsAre("not-an-artifact"));
  EXPECT_THAT(Findings(load(ModelWithRecord("%%%"))), ElementsAre("damaged-artifact"));
  EXPECT_THAT(Findings(load(ModelWithRecord(""))), ElementsAre("damaged-artifact"));
}

TEST(LoadedArtifact, OfANewerVersionIsRefused) {
  // Version 3, whose field 2 is no longer a message.
  const std::string text = ModelWithRecord(absl::Base64Escape("\x08\x03\x12\x01\xff"));
  constexpr std::string_view kRefusal =
      "artifact-too-new: this artifact has format version 3, and this bbc reads up to 2\n";
  EXPECT_EQ(Messages(Artifact::LoadBytes(text, "m.onnxtxt")), kRefusal);
  EXPECT_EQ(Messages(Compiler().CompileBytes(text, "m.onnxtxt")), kRefusal);
}

TEST(Recompiling, GivesTheSameBytesWithTheSameBindingsOrNone) {
  constexpr std::string_view kGraph = R"(
      g (float["batch size", "seq len", ?] x, float[5, K] w) => (y, n) {
        n = NonZero(y)
        y = acme.Double(m)
        m = MatMul(x, w)
      })";
  Bindings bindings;
  bindings.SetDim("batch size", 2).SetDim("seq len", 1, 64);
  bindings.AddOp({"acme", "Double", "(T[..., n]) -> T[..., 2*n]"});
  const Compiler compiler = CompilerBuilder().SetBindings(bindings).SetPermissive(true).Build();
  const std::string artifact = BytesOf(CompileGraph(kGraph, compiler));
  ASSERT_FALSE(artifact.empty());
  for (const Compiler& again : {compiler, Compiler()}) {
    const Result result = again.CompileBytes(artifact, "elsewhere/other.onnx");
    EXPECT_EQ(BytesOf(result), artifact) << Messages(result);
  }
}

TEST(Recompiling, TrustsTheSameDeclarationsAsTheFirstTime) {
  constexpr std::string_view kGraph = "g (float[?, 3] x) => (float[5, 3] y) { y = acme.Op(x) }";
  for (const auto& [input, output] :
       {std::pair("tensor.f32[rows, 3]", "f32[5, 3]"), std::pair("tensor.f32[rows, 4]", "f32")}) {
    const Compiler compiler(Bindings().SetInput("x", input).SetDim("rows", 2));
    const Result first = CompileGraph(kGraph, compiler);
    EXPECT_THAT(ValueNamed(first, "y").text, testing::StartsWith(output));
    EXPECT_EQ(BytesOf(Compiler().CompileBytes(BytesOf(first))), BytesOf(first)) << input;
  }
}

TEST(Recompiling, FixesFurtherDimsButCannotChangeOne) {
  const auto fixing = [](std::string_view dim, std::int64_t size) {
    return Compiler(Bindings().SetDim(dim, size));
  };
  const std::string artifact = BytesOf(CompileGraph(kPositionsGraph, fixing("B", 2)));
  EXPECT_EQ(
      BytesOf(fixing("S", 3).CompileBytes(artifact)),
      BytesOf(CompileGraph(kPositionsGraph, Compiler(Bindings().SetDim("B", 2).SetDim("S", 3)))));
  EXPECT_FALSE(fixing("B", 3).CompileBytes(artifact).ok());
}

}  // namespace
}  // namespace bbc::test
