// Each op that has a function today has a rule too, so these tests take the rule away.

#include <memory>
#include <string>
#include <string_view>

#include "driver/pipeline/body_rule.h"
#include "fmt/format.h"
#include "gtest/gtest.h"
#include "onnx/load.h"
#include "rules/builtin.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

// The type of the graph's output, its requirements, and the names of the diagnostics.
std::string SolveWith(const RuleRegistry& rules, std::string_view graph, int opset = 22) {
  Findings findings;
  const std::unique_ptr<Model> model = LoadModelBytes(
      fmt::format(R"(<ir_version: 10, opset_import: ["": {}, "com.microsoft": 1]> g {})", opset,
                  graph),
      "model.onnxtxt", findings);
  if (!model) return "no model";
  const Lattice lattice;
  const Solution solution = Solve({*model, lattice, rules, {}}, findings, {});
  std::string text = DescribeValue(lattice, solution, model->GraphOf(model->main).outputs[0]);
  for (const SizeCondition& each : solution.requirements) text += "; " + ToString(each.condition);
  for (const Diagnostic& each : findings.all()) text += "; " + each.name;
  return text;
}

RuleRegistry WithoutRuleFor(std::string_view op) {
  RuleRegistry rules;
  AddBuiltinRules(rules);
  rules.Add("", {op}, nullptr);
  rules.SetFallback(TypeThroughBody);
  return rules;
}

TEST(FunctionBody, GivesShapesInTheCallersDims) {
  EXPECT_EQ(SolveWith(WithoutRuleFor("Elu"),
                      "(double[N,3] x) => (y) { c = Concat<axis=0>(x, x) y = Elu(c) }"),
            "f64[2*N, 3]");
}

TEST(FunctionBody, SeesAttributesTheirDefaultsAndConstants) {
  const RuleRegistry rules = WithoutRuleFor("ReduceL1");
  constexpr std::string_view kHead = "(float[N,M,3] x) => (y) <int64[1] a = {1}>";
  EXPECT_EQ(SolveWith(rules, fmt::format("{} {{ y = ReduceL1(x, a) }}", kHead)), "f32[N, 1, 3]");
  EXPECT_EQ(SolveWith(rules, fmt::format("{} {{ y = ReduceL1<keepdims=0>(x, a) }}", kHead)),
            "f32[N, 3]");
}

TEST(FunctionBody, PassesOnRequirementsAndFailures) {
  const RuleRegistry rules = WithoutRuleFor("LessOrEqual");
  EXPECT_EQ(SolveWith(rules, "(float[N] a, float[3] b) => (y) { y = LessOrEqual(a, b) }"),
            "bool[3]; N == 1 or N == 3");
  EXPECT_TRUE(SolveWith(rules, "(float[2] a, float[3] b) => (y) { y = LessOrEqual(a, b) }")
                  .ends_with("shape-mismatch"));
}

TEST(FunctionBody, IsNotGuessedWhereItDependsOnTheNode) {
  EXPECT_EQ(SolveWith(WithoutRuleFor("Softmax"), "(float[2] x) => (y) { y = Softmax(x) }"),
            "f32[...]; unknown-op");
}

TEST(RuleVersion, AnOpNewerThanItsRuleGetsTypesOnly) {
  RuleRegistry rules;
  AddBuiltinRules(rules);
  rules.WrittenFor("", 13, {"Relu"});
  constexpr std::string_view kGraph = "(float[2] x) => (y) { y = Relu(x) }";
  EXPECT_EQ(SolveWith(rules, kGraph, 13), "f32[2]");
  EXPECT_EQ(SolveWith(rules, kGraph, 14), "f32[...]; version-too-new");
}

TEST(RuleVersion, AnAttributeOrOperandThatTheRuleDoesNotKnowGivesTypesOnly) {
  RuleRegistry rules;
  rules.Add("com.microsoft", {"MatMulNBits"}, [](RuleContext& node) { node.SetShape(0, Dims{7}); });
  rules.WrittenFor("com.microsoft", Release{16});
  const auto solve = [&](std::string_view attributes, std::string_view operands) {
    return SolveWith(rules,
                     fmt::format("(float[2] x, uint8[2] w) => (y) {{ y = com.microsoft."
                                 "MatMulNBits<K=2, N=2, bits=4, block_size=16{}>(x, w, x{}) }}",
                                 attributes, operands));
  };
  EXPECT_EQ(solve("", ""), "f32[7]");
  EXPECT_EQ(solve(", accuracy_level=4", ""), "f32[...]; version-too-new");
  EXPECT_EQ(solve("", R"(, "", "", x)"), "f32[...]; version-too-new");
}

}  // namespace
}  // namespace bbc::core
