#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

// Splits the last axis into `parts` equal parts.
void FoldRule(NodeContext& node) {
  node.RequireInputType(0, {"tensor.f32", "tensor.f16"});
  node.CopyType(0, 0);
  std::optional<Shape> shape = node.InputShape(0);
  if (!shape || shape->empty()) return;
  const Size parts = node.Int("parts").value_or(2);
  const Size last = shape->back();
  node.RequireEqual(last % parts, 0, "the remainder and 0");
  shape->back() = parts;
  shape->push_back(last / parts);
  node.SetOutputShape(0, *shape);
}

Compiler WithAcmeRule(Rule rule) {
  return CompilerBuilder().AddRule("acme", "Op", std::move(rule)).Build();
}

TEST(ProgramRule, TypesACustomOpSymbolically) {
  const Result result = CompileGraph("g (float[B, N] x) => (y) { y = acme.Op<parts = 4>(x) }",
                                     WithAcmeRule(FoldRule));
  EXPECT_EQ(Messages(result), "");
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[B, 4, N//4]");
  EXPECT_THAT(Texts(result.requirements()), ElementsAre("N % 4 == 0"));
}

TEST(ProgramRule, FailsWhatItsChecksRefuse) {
  const auto findings = [](std::string_view graph) {
    return Findings(CompileGraph(graph, WithAcmeRule(FoldRule)));
  };
  EXPECT_THAT(findings("g (float[3] x) => (y) { y = acme.Op(x) }"), ElementsAre("shape-mismatch"));
  EXPECT_THAT(findings("g (bool[2] x) => (y) { y = acme.Op(x) }"), ElementsAre("type-not-allowed"));
  EXPECT_THAT(findings(R"(g (float[2] x) => (y) { y = acme.Op<parts = "2">(x) })"),
              ElementsAre("invalid-attribute"));
}

TEST(ProgramRule, DoesNothingOnceTheNodeHasFailed) {
  const auto rule = [](NodeContext& node) {
    node.RequireSameType(0, 1);
    EXPECT_TRUE(node.failed());
    EXPECT_FALSE(node.InputShape(0));
    node.Fail("a consequence");
  };
  EXPECT_THAT(Findings(CompileGraph("g (float[2] a, bool[2] b) => (y) { y = acme.Op(a, b) }",
                                    WithAcmeRule(rule))),
              ElementsAre("type-mismatch"));
}

TEST(ProgramRule, ReadsAttributesAndElements) {
  const auto rule = [](NodeContext& node) {
    EXPECT_EQ(node.InputType(0), "tensor.i64");
    EXPECT_EQ(node.Float("scale"), 0.5F);
    EXPECT_FALSE(node.String("absent"));
    EXPECT_FALSE(node.HasInput(1));
    EXPECT_FALSE(node.InputShape(-1));
    const Size n = node.InputElements(0).value_or(Shape(1)).at(0);
    const Size pad = node.Ints("pads").value_or(std::vector<std::int64_t>()).at(1);
    EXPECT_EQ(node.opset(), 1);
    EXPECT_EQ(node.input_count() + node.output_count(), 2);
    EXPECT_EQ((Max(pad, 5) - (Min(pad, 5) * 2)).constant(), 1);
    EXPECT_FALSE((n + Size()).known());
    node.RequireAtMost(n, 100, "the length");
    node.SetOutputType(0, node.String("type").value_or(""));
    node.SetOutputShape(0, {n + pad, node.DataDependent("found", 0, n)});
  };
  const Result result = CompileGraph(R"(g (float[N] x) => (y) {
    s = Shape(x)
    y = acme.Op<scale = 0.5, pads = [1, 2], type = "tensor.u8">(s) })",
                                     WithAcmeRule(rule));
  EXPECT_THAT(ValueNamed(result, "y").text, HasSubstr("u8[N + 2, found"));
  EXPECT_EQ(ValueNamed(result, "y").stage, Stage::kData);
  EXPECT_THAT(Texts(result.requirements()), ElementsAre("N <= 100"));
}

TEST(ProgramRule, GetsUnknownForSizesThatDoNotExist) {
  const Size huge = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ((Size(-7) / 2).constant(), -4);
  EXPECT_FALSE((huge + 1).known());
  EXPECT_FALSE((Size(1) / 0).known());

  const auto rule = [](NodeContext& node) {
    node.CopyType(0, 0);
    node.RequireEqual(Size(), 3, "the sizes");
    node.SetOutputShape(0, {Size(), 3});
  };
  const Result result =
      CompileGraph("g (float[2] x) => (y) { y = acme.Op(x) }", WithAcmeRule(rule));
  EXPECT_EQ(Messages(result), "");
  EXPECT_THAT(ValueNamed(result, "y").shape,
              testing::Optional(ElementsAre(Field(&Dimension::stage, Stage::kUnknown),
                                            Field(&Dimension::size, 3))));
}

TEST(ProgramRule, UsesTheProgramsOwnTypes) {
  const auto pack = [](NodeContext& node) { node.SetOutputType(0, "tensor.q4"); };
  Bindings bindings;
  bindings.AddType(
      {.id = "tensor.q4", .parent = "tensor", .wire_hash = 4097, .denotation = "acme.q4"});
  const Result result =
      CompileGraph("g (float[2] x) => (y) { q = acme.Op(x)\n y = Identity(q) }",
                   CompilerBuilder().SetBindings(bindings).AddRule("acme", "Op", pack).Build());
  EXPECT_EQ(Messages(result), "");
  EXPECT_EQ(ValueNamed(result, "y").type.wire_hash, 4097U);
  EXPECT_EQ(ValueNamed(Artifact::LoadBytes(BytesOf(result)), "y").type.id, "tensor.q4");
}

TEST(ProgramRule, ReportsItsOwnRefusalsAndMistakes) {
  const auto messages = [](Rule rule) {
    return Messages(
        CompileGraph("g (float[2] x) => (y) { y = acme.Op(x) }", WithAcmeRule(std::move(rule))));
  };
  EXPECT_EQ(messages([](NodeContext& node) { node.Fail("never"); }), "rule-failed: never\n");
  EXPECT_EQ(messages([](NodeContext&) { throw std::runtime_error("oops"); }),
            "callback-failed: the rule for `Op` threw: oops\n");
  EXPECT_THAT(messages(nullptr), HasSubstr("callback-failed"));
  EXPECT_THAT(messages([](NodeContext& node) { node.SetOutputType(0, "f33"); }),
              HasSubstr("unknown-type"));
  EXPECT_THAT(messages([](NodeContext& node) { node.SetOutputShape(0, {-1}); }),
              HasSubstr("no size is negative"));
}

void LikeFirstInput(NodeContext& node) {
  node.CopyType(0, 0);
  if (const std::optional<Shape> shape = node.InputShape(0)) node.SetOutputShape(0, *shape);
}

constexpr std::string_view kTwoAddsGraph = R"(
    g (float[1] a, float[3] b, int64[3] c) => (y, z) {
      y = Add(a, b)
      z = Add(a, c)
    })";

TEST(ProgramRule, AddedToAKnownOpOnlyWidensIt) {
  const Result result =
      CompileGraph(kTwoAddsGraph, CompilerBuilder().AddRule("", "Add", LikeFirstInput).Build());
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[3]");
  EXPECT_EQ(ValueNamed(result, "z").text, "f32[1]");
}

TEST(ProgramRule, AddedToAKnownOpLiftsTheOldRulesRequirements) {
  const Result result = CompileGraph("g (float[N] a, float[3] b) => (y) { y = Add(a, b) }",
                                     CompilerBuilder().AddRule("", "Add", LikeFirstInput).Build());
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[3]");
  EXPECT_THAT(result.requirements(), testing::IsEmpty());
}

TEST(ProgramRule, AddedToAKnownOpKeepsConstantEvaluation) {
  const Result result = CompileGraph(R"(g (float[N] x) => (y) {
    s = Shape(x)
    twice = Add(s, s)
    y = ConstantOfShape(twice) })",
                                     CompilerBuilder().AddRule("", "Add", LikeFirstInput).Build());
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[2*N]");
}

TEST(ProgramRule, WrapsAndDelegates) {
  const auto wrapper = [](NodeContext& node, const Rule& previous) {
    if (node.Accepts(previous)) {
      previous(node);
    } else {
      node.Fail("mixed types");
    }
  };
  const Result result =
      CompileGraph(kTwoAddsGraph, CompilerBuilder().WrapRule("ai.onnx", "Add", wrapper).Build());
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[3]");
  EXPECT_EQ(Messages(result), "rule-failed: mixed types\n");
}

TEST(ProgramRule, PatchesStackOnThoseOfTheSpec) {
  const auto only_rows = [](NodeContext& node, const Rule& previous) {
    previous(node);
    node.RequireAtMost(node.InputShape(0).value_or(Shape(1)).at(0), 16, "the rows");
  };
  const Compiler compiler = CompilerBuilder()
                                .WrapRule("acme", "Op", only_rows)
                                .SetBindings(Bindings().AddOp({"acme", "Op", "(T[n]) -> T[2*n]"}))
                                .Build();
  const Result result = CompileGraph("g (float[N] x) => (y) { y = acme.Op(x) }", compiler);
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[2*N]");
  EXPECT_THAT(Texts(result.requirements()), ElementsAre("N <= 16"));
}

TEST(ProgramRule, CannotDelegateToNothing) {
  const auto wrapper = [](NodeContext& node, const Rule& previous) { previous(node); };
  EXPECT_THAT(Messages(CompileGraph("g (float[2] x) => (y) { y = acme.Op(x) }",
                                    CompilerBuilder().WrapRule("acme", "Op", wrapper).Build())),
              HasSubstr("has no rule to delegate to"));
}

TEST(ProgramRule, MarkedValuePreservingCarriesContents) {
  const Result result = CompileGraph(R"(g (float[N, 3] x) => (y) {
    s = Shape(x)
    t = acme.Op(s)
    y = ConstantOfShape(t) })",
                                     CompilerBuilder().MarkValuePreserving("acme", "Op").Build());
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[N, 3]");
}

TEST(ProgramRule, BelongsToOneCompiler) {
  const auto expect_type = [](const Compiler& compiler, const std::string& type) {
    for (int round = 0; round < 20; ++round) {
      const Result result =
          CompileGraph("g (float[1] a, float[4] b) => (y) { y = Add(a, b) }", compiler);
      EXPECT_EQ(ValueNamed(result, "y").text, type);
    }
  };
  const auto always_seven = [](NodeContext& node) {
    node.CopyType(0, 0);
    node.SetOutputShape(0, {7});
  };
  const std::jthread first(
      expect_type, CompilerBuilder().ReplaceRule("", "Add", LikeFirstInput).Build(), "f32[1]");
  const std::jthread second(
      expect_type, CompilerBuilder().ReplaceRule("", "Add", always_seven).Build(), "f32[7]");
  expect_type(Compiler(), "f32[4]");
}

}  // namespace
}  // namespace bbc::test
