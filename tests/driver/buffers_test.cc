#include <string>
#include <vector>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::UnorderedElementsAre;

// "root+view first..last" for each activation.
std::vector<std::string> Lifetimes(const TypedModel& model) {
  const auto name = [&](std::size_t index) { return model.value(index).value_or(Value()).name; };
  std::vector<std::string> lines;
  for (const Buffer& buffer : model.buffers()) {
    if (buffer.weight) continue;
    std::string names = name(buffer.root);
    for (const std::size_t view : buffer.views) names += "+" + name(view);
    lines.push_back(fmt::format("{} {}..{}", names, buffer.first_step, buffer.last_step));
  }
  return lines;
}

constexpr std::string_view kViewsGraph = R"(
    g (float[N, 4] x) => (y) <int64[1] flat = {-1}> {
      a = Relu(x)
      b = Reshape(a, flat)
      c = Identity(b)
      [widen] d = Cast<to = 11>(c)
      y = ReduceSum(d)
    })";

TEST(Buffers, ViewsShareTheirRootAndKeepItAlive) {
  const Result result = CompileGraph(kViewsGraph);
  EXPECT_THAT(Lifetimes(result), UnorderedElementsAre("x 0..0", "a+b+c 0..3", "d 3..4", "y 4..4"));
  EXPECT_EQ(Lifetimes(Artifact::LoadBytes(BytesOf(result))), Lifetimes(result));
}

TEST(Buffers, PeakCountsEachRootOnce) {
  const Result result = CompileGraph(kViewsGraph);
  const PeakMemory peak = result.AtSizes({{"N", 10}}).peak_memory().value_or(PeakMemory());
  EXPECT_EQ(peak.bytes, (40 * 4) + (40 * 8));
  EXPECT_EQ(peak.place.node, "widen");
  EXPECT_EQ(peak.unsized_buffers, 0U);
  EXPECT_EQ(result.weight_bytes(), 8U);
}

TEST(Buffers, LiveUntilTheLastSubgraphThatReadsThem) {
  const Result result = CompileGraph(R"(
      g (float[2] x, bool c) => (y) {
        a = Relu(x)
        b = Neg(x)
        d = Not(c)
        y = If(d) <
          then_branch = t () => (r) {
            r = If(c) <then_branch = tt () => (u) { u = Neg(a) },
                       else_branch = te () => (v) { v = Abs(a) }>
          },
          else_branch = e () => (s) { s = Identity(b) }>
      })");
  EXPECT_THAT(Lifetimes(result),
              UnorderedElementsAre("x 0..1", "c 0..3", "a 0..3", "b 1..3", "d 2..3", "y 3..3"));
}

TEST(Buffers, OfNoKnownSizeAreCountedApart) {
  const Result result = CompileGraph(
      "g (int4[3] x, float[2] f, string[2] s) => (x, s, n, u) { n = NonZero(f)\n u = acme.Op(f) }");
  const PeakMemory peak = result.AtSizes({}).peak_memory().value_or(PeakMemory());
  EXPECT_EQ(peak.bytes, 2U + 8U);
  EXPECT_EQ(peak.unsized_buffers, 3U);
}

}  // namespace
}  // namespace bbc::test
