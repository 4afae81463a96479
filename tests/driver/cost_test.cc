#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;

// The same from the artifact.
Cost CostOfGraph(std::string_view graph, const std::map<std::string, std::int64_t>& sizes = {}) {
  const std::string text = fmt::format(
      R"(<ir_version: 11, opset_import: ["" : 23, "com.microsoft" : 1, "acme" : 1]> {})", graph);
  const Result result = Compiler().CompileBytes(text, "model.onnxtxt");
  const auto cost = [&](const TypedModel& model) {
    return (sizes.empty() ? model.cost() : model.AtSizes(sizes).cost()).value_or(Cost());
  };
  const Cost loaded = cost(Artifact::LoadBytes(BytesOf(result)));
  EXPECT_EQ(loaded.macs.formula, cost(result).macs.formula);
  EXPECT_EQ(loaded.result_bytes.value, cost(result).result_bytes.value);
  return loaded;
}

std::string MacsOfNode(std::string_view inputs, std::string_view node) {
  return CostOfGraph(fmt::format("g ({}) => (y) {{ y = {} }}", inputs, node)).macs.formula;
}

TEST(Cost, CountsMatrixProducts) {
  EXPECT_EQ(MacsOfNode("float[B, 2, 3] a, float[3, 5] b", "MatMul(a, b)"), "30*B");
  EXPECT_EQ(MacsOfNode("float[3] a, float[B, 3, 5] b", "MatMul(a, b)"), "15*B");
  EXPECT_EQ(MacsOfNode("float[3, N] a, float[3, 5] b", "Gemm<transA = 1>(a, b)"), "15*N");
  EXPECT_EQ(MacsOfNode("float[3, B, 2] a, float[B, 3, 5] b",
                       "com.microsoft.FusedMatMul<transA = 1, transBatchA = 1>(a, b)"),
            "30*B");
  const std::string_view operands = "float[B, 2, 3] a, float[3, 5] b";
  EXPECT_EQ(MacsOfNode(operands, R"(Einsum<equation = "...k, kn -> ...n">(a, b))"), "30*B");
  EXPECT_EQ(MacsOfNode(operands, R"(Einsum<equation = "bik,kn">(a, b))"), "30*B");
  EXPECT_EQ(MacsOfNode(operands, R"(Einsum<equation = "bik,kn->bikn">(a, b))"), "0");
}

TEST(Cost, CountsConvolutions) {
  EXPECT_EQ(MacsOfNode("float[N, 4, 10] x, float[6, 2, 3] w", "Conv<group = 2>(x, w)"), "288*N");
  EXPECT_EQ(MacsOfNode("float[N, 4, 10] x, float[4, 5, 3] w", "ConvTranspose<strides = [2]>(x, w)"),
            "600*N");
  EXPECT_EQ(MacsOfNode("uint8[N, 4, 10] x, uint8[6, 4, 3] w, float s, uint8 z",
                       "QLinearConv(x, s, z, w, s, z, s, z)"),
            "576*N");
}

TEST(Cost, CountsRecurrenceAndAttention) {
  EXPECT_EQ(MacsOfNode("float[T, 2, 3] x, float[1, 20, 3] w, float[1, 20, 5] r",
                       "LSTM<hidden_size = 5>(x, w, r)"),
            "320*T");
  EXPECT_EQ(MacsOfNode("float[1, 4, S, 8] q, float[1, 2, L, 8] k, float[1, 2, L, 6] v",
                       "Attention(q, k, v)"),
            "56*L*S");
  const Cost fused = CostOfGraph(
      "g (float[1, S, 8] x, float[8, 24] w, float[24] b) => (y) "
      "{ y = com.microsoft.Attention<num_heads = 2>(x, w, b) }",
      {{"S", 5}});
  EXPECT_EQ(fused.macs.value, (5U * 8 * 24) + (2 * 5 * 5 * 8));
}

TEST(Cost, SplitsByOpAndType) {
  const Cost cost = CostOfGraph(R"(
      g (float[N, 2] x, float16[2, 3] h) => (y) <float[2, 2] w = {1, 2, 3, 4}> {
        a = MatMul(x, w)
        same = Identity(a)
        b = Cast<to = 10>(same)
        y = Gemm(b, h)
      })",
                                {{"N", 10}});
  const auto lines = [](const std::vector<CostShare>& shares) {
    std::vector<std::string> texts;
    texts.reserve(shares.size());
    for (const CostShare& share : shares) {
      texts.push_back(fmt::format("{} {} {} {}", share.name, share.macs.formula,
                                  share.result_bytes.formula, share.weight_bytes));
    }
    return texts;
  };
  EXPECT_THAT(lines(cost.by_op), ElementsAre("Gemm 6*N 6*N 0", "MatMul 4*N 8*N 0", "Cast 0 4*N 0"));
  EXPECT_THAT(lines(cost.by_type), ElementsAre("f16 6*N 10*N 0", "f32 4*N 8*N 16"));
  EXPECT_EQ(cost.macs.value, 100U);
  EXPECT_EQ(cost.peak_bytes.value_or(Amount()).formula, "16*N + 12");
  EXPECT_FALSE(cost.cache_bytes_per_token);
}

TEST(Cost, CountsEachCallAndListsWhatItCannot) {
  const Cost cost = CostOfGraph(R"(
      g (float[N, 2] x, float[2, 2] w, bool c) => (y, z) {
        a = acme.Twice(x, w)
        b = acme.Twice(a, w)
        y = If(c) <then_branch = t () => (r) { r = MatMul(b, w) },
                   else_branch = e () => (s) { s = Neg(b) }>
        z = acme.Mystery(b)
      }
      <domain: "acme", opset_import: ["" : 23]>
      Twice (p, q) => (o) { m = MatMul(p, q)  o = MatMul(m, q) })");
  EXPECT_EQ(cost.macs.formula, "16*N");
  EXPECT_EQ(cost.macs.value, std::nullopt);
  std::vector<std::string> ops;
  ops.reserve(cost.uncounted.size());
  for (const UncountedNodes& each : cost.uncounted) ops.push_back(each.place.op);
  EXPECT_THAT(ops, ::testing::UnorderedElementsAre("MatMul", "acme.Mystery"));
}

TEST(Cost, BoundsWhatDataDecides) {
  const Cost cost = CostOfGraph(R"(
      g (float[N, 2] x, bool[N] keep, float[2, 3] w) => (y) {
        rows = Compress<axis = 0>(x, keep)
        y = MatMul(rows, w)
      })",
                                {{"N", 7}});
  EXPECT_EQ(cost.macs.value, 42U);
  EXPECT_TRUE(cost.macs.at_most);
}

TEST(Cost, FindsTheCacheByItsShapesAndUses) {
  const auto cache = [](std::string_view graph) {
    return CostOfGraph(graph).cache_bytes_per_token.value_or(Amount{.formula = "none"}).formula;
  };
  EXPECT_EQ(cache(R"(g (float[B, 2, 9, 4] a, float[B, 2, 9, 4] b, float[B, 2, 1, 4] x) => (c, d) {
                       c = Concat<axis = -2>(a, x)  d = Concat<axis = 2>(b, x) })"),
            "64*B");
  EXPECT_EQ(cache(R"(g (float16[2, B, 2, P, 4] a, float16[2, B, 2, S, 4] x) => (c) {
                       both = Concat<axis = 3>(a, x)  c = Identity(both) })"),
            "32*B");
  EXPECT_EQ(cache("g (float[B, P, 4] a, float[B, S, 4] x) => (c) { c = Concat<axis = 1>(a, x) }"),
            "none");
}

}  // namespace
}  // namespace bbc::test
