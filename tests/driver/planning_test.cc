#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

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

// Each test runs on a fresh result, and on its artifact read back.
class Planning : public ::testing::TestWithParam<bool> {
 protected:
  static TypedModel Typed(std::string_view graph, std::string_view dims = "") {
    Result result = CompileGraph(
        graph, Compiler(Bindings::FromJson(fmt::format(R"({{"dims": {{{}}}}})", dims))));
    EXPECT_TRUE(result.ok()) << Messages(result);
    if (GetParam()) return Artifact::LoadBytes(BytesOf(result));
    return result;
  }
};
INSTANTIATE_TEST_SUITE_P(From, Planning, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "Artifact" : "Result"; });

Placement PlacementOf(const TypedModel& model, const ArenaPlan& plan, std::string_view name) {
  return plan.values.at(ValueNamed(model, name).index);
}

std::string PlanMessages(const ArenaPlan& plan) { return Render(plan.diagnostics); }

// At these sizes each value fits its place, and no two that are live together share a byte.
void ExpectPlanHolds(const TypedModel& model, const ArenaPlan& plan, const SizedModel& sized) {
  ASSERT_TRUE(plan.ok()) << PlanMessages(plan);
  ASSERT_TRUE(sized.ok()) << Messages(sized);
  // Walks the nodes as a runtime would, and so does not rely on `buffers()` for lifetimes.
  std::vector<std::size_t> owner(plan.bytes);
  std::vector<std::size_t> root(model.value_count());
  for (const Buffer& buffer : model.buffers()) {
    root[buffer.root] = buffer.root;
    for (const std::size_t view : buffer.views) root[view] = buffer.root;
  }
  const auto touch = [&](std::optional<std::size_t> value, bool writes) {
    if (!value || plan.values[*value].home != Home::kArena) return;
    const Placement& place = plan.values[*value];
    const std::uint64_t bytes =
        sized.value(*value).value_or(SizedValue()).bytes.value_or(place.bytes);
    ASSERT_LE(bytes, place.bytes);
    ASSERT_LE(place.offset + place.bytes, plan.bytes);
    ASSERT_EQ(place.offset % plan.alignment, 0U);
    for (std::uint64_t at = place.offset; at < place.offset + bytes; ++at) {
      if (writes) owner[at] = root[*value];
      if (owner[at] != root[*value]) FAIL() << "value " << *value << " was overwritten";
    }
  };
  for (const Value& input : model.signature().inputs) touch(input.index, true);
  for (const GraphNode& node : model.nodes()) {
    if (!node.computes) continue;
    for (const auto output : node.outputs) touch(output, true);
    for (const auto input : node.inputs) touch(input, false);
  }
  for (const Value& output : model.signature().outputs) touch(output.index, false);
}

constexpr std::string_view kHeadsGraph = R"(
    g (float[B, S, 4] x) => (y) <int64[2] heads = {2, 2}, float[2] bias = {1.5, -2}> {
      a = Relu(x)
      front = Shape<end = 2>(a)
      wanted = Concat<axis = 0>(front, heads)
      two = Constant<value_ints = [2]>()
      long = Greater(front, two)
      split = Reshape(a, wanted)
      [turn] turned = Transpose<perm = [0, 2, 1, 3]>(split)
      shifted = Add(turned, bias)
      y = Clip(shifted, , )
    })";

TEST_P(Planning, ViewsShareAPlaceAndSizeTensorsNeedNone) {
  const TypedModel model = Typed(kHeadsGraph);
  const SizedModel sized = model.AtSizes({{"B", 2}, {"S", 3}});
  const ArenaPlan plan = sized.PlanArena(64);
  ExpectPlanHolds(model, plan, sized);
  EXPECT_EQ(plan.live_bytes, 2U * 96);
  EXPECT_EQ(plan.bytes, 128U + 96);
  EXPECT_FALSE(plan.covers_ranges);
  EXPECT_EQ(PlacementOf(model, plan, "split").offset, PlacementOf(model, plan, "a").offset);
  EXPECT_EQ(PlacementOf(model, plan, "wanted").home, Home::kSizeTensor);
  EXPECT_EQ(PlacementOf(model, plan, "bias").home, Home::kWeight);
}

TEST_P(Planning, GivesTheContentsOfSizeTensorsAndConstants) {
  const TypedModel model = Typed(kHeadsGraph);
  const SizedModel sized = model.AtSizes({{"B", 2}, {"S", 3}});
  const auto contents = [&](std::string_view name) {
    return sized.FindValue(name).value_or(SizedValue()).contents;
  };
  EXPECT_THAT(contents("wanted"), Optional(ElementsAre(2, 3, 2, 2)));
  EXPECT_THAT(contents("long"), Optional(ElementsAre(0, 1)));
  EXPECT_THAT(contents("heads"), Optional(ElementsAre(2, 2)));
  EXPECT_THAT(contents("two"), Optional(ElementsAre(2)));
  EXPECT_EQ(contents("bias"), std::nullopt);

  const std::string data = model.weight_data(ValueNamed(model, "bias").index).value_or("");
  std::vector<float> bias(data.size() / sizeof(float));
  std::memcpy(bias.data(), data.data(), data.size());
  EXPECT_THAT(bias, ElementsAre(1.5, -2));
  EXPECT_EQ(model.weight_data(ValueNamed(model, "a").index), std::nullopt);
}

TEST_P(Planning, AnInputsDefaultHasNoKnownContents) {
  const TypedModel model = Typed("g (int64[1] n = {3}) => (y) { y = Neg(n) }");
  const SizedModel sized = model.AtSizes({});
  EXPECT_EQ(sized.FindValue("n").value_or(SizedValue()).contents, std::nullopt);
  EXPECT_EQ(PlacementOf(model, sized.PlanArena(), "y").home, Home::kArena);
}

TEST_P(Planning, ListsTheNodesWithTheirOperands) {
  const TypedModel model = Typed(kHeadsGraph);
  const std::vector<GraphNode> nodes = model.nodes();
  std::vector<std::string> computed;
  for (const GraphNode& node : nodes) {
    if (node.computes) computed.push_back(node.op);
  }
  EXPECT_THAT(computed, ElementsAre("Relu", "Transpose", "Add", "Clip"));
  const GraphNode& turn = nodes.at(6);
  EXPECT_EQ(turn.name, "turn");
  EXPECT_EQ(turn.opset, 21);
  EXPECT_THAT(turn.inputs, ElementsAre(ValueNamed(model, "split").index));
  EXPECT_THAT(turn.outputs, ElementsAre(ValueNamed(model, "turned").index));
  EXPECT_THAT(turn.attributes.at("perm").ints, ElementsAre(0, 2, 1, 3));
  EXPECT_EQ(nodes.back().inputs.at(1), std::nullopt);
}

TEST_P(Planning, TellsAnUnknownNameFromAnUnknownShape) {
  const TypedModel model = Typed("g (int4[3] x, float[2] f) => (x, u) { u = acme.Op(f) }");
  const SizedModel sized = model.AtSizes({});
  EXPECT_FALSE(sized.FindValue("missing"));
  EXPECT_FALSE(sized.value(model.value_count()));
  ASSERT_TRUE(sized.FindValue("u"));
  EXPECT_EQ(sized.FindValue("u").value_or(SizedValue()).shape, std::nullopt);
  EXPECT_EQ(sized.FindValue("x").value_or(SizedValue()).bytes, 2U);
  EXPECT_EQ(ValueNamed(model, "x").type.element_bits, 4);

  const ArenaPlan plan = sized.PlanArena();
  EXPECT_EQ(plan.unsized_buffers, 1U);
  EXPECT_EQ(PlacementOf(model, plan, "u").home, Home::kUnsized);
  EXPECT_EQ(plan.diagnostics.at(0).name, "unplanned-buffer");
}

TEST_P(Planning, SizesThatOverflowAreAnError) {
  constexpr std::int64_t kLarge = std::int64_t{1} << 32;
  const auto refusals = [](std::string_view graph, std::int64_t size) {
    return Findings(Typed(graph).AtSizes({{"N", size}}));
  };
  const std::string_view square = "g (uint8[N, N] x) => (y) { y = Flatten<axis = 0>(x) }";
  EXPECT_THAT(refusals(square, kLarge / 2), ElementsAre());
  EXPECT_THAT(refusals(square, kLarge), ElementsAre("size-overflow"));
  // Each fits, but not both together.
  EXPECT_THAT(refusals("g (float[N] x) => (y) { y = Relu(x) }", kLarge << 28),
              ElementsAre("size-overflow"));
  EXPECT_EQ(Typed(square).AtSizes({{"N", kLarge}}).PlanArena().diagnostics.at(0).name,
            "size-overflow");
  EXPECT_EQ(Typed(square, R"("N": "1..4294967296")").PlanArena().diagnostics.at(0).name,
            "size-overflow");
}

TEST_P(Planning, RefusesAnAlignmentThatIsNoPowerOfTwo) {
  const SizedModel sized = Typed(kHeadsGraph).AtSizes({{"B", 2}, {"S", 3}});
  for (const std::uint64_t alignment : {0, 24}) {
    EXPECT_FALSE(sized.PlanArena(alignment).ok());
    EXPECT_EQ(sized.PlanArena(alignment).diagnostics.at(0).name, "cannot-plan");
  }
}

// `rest` is largest at the bottom of the range, where a plan for the top would be too small.
TEST_P(Planning, OnePlanHoldsForEverySizeInTheRanges) {
  const TypedModel model = Typed(R"(
      g (float[B, S] x) => (y, z) <int64[1] room = {40}, int64[1] three = {3}> {
        length = Shape<start = 1>(x)
        left = Sub(room, length)
        rest = ConstantOfShape(left)
        y = Relu(rest)
        odd = Mod(length, three)
        z = ConstantOfShape(odd)
      })",
                                 R"("B": "1..2", "S": "1..30")");
  const ArenaPlan plan = model.PlanArena(4);
  ASSERT_TRUE(plan.ok()) << PlanMessages(plan);
  EXPECT_TRUE(plan.covers_ranges);
  EXPECT_EQ(plan.sizes, (std::map<std::string, std::int64_t>{{"B", 2}, {"S", 30}}));
  EXPECT_EQ(PlacementOf(model, plan, "rest").bytes, 39U * 4);
  EXPECT_EQ(PlacementOf(model, plan, "z").bytes, 2U * 4);
  for (std::int64_t length = 1; length <= 30; ++length) {
    ExpectPlanHolds(model, plan, model.AtSizes({{"B", 2}, {"S", length}}));
  }
  // Planning leaves no trace in what is said later.
  EXPECT_EQ(ValueNamed(model, "z").text, "f32[S % 3]");
}

TEST_P(Planning, SaysWhyNoPlanCoversTheRanges) {
  const ArenaPlan open = Typed(kHeadsGraph, R"("B": "1..2")").PlanArena();
  EXPECT_FALSE(open.ok());
  EXPECT_THAT(PlanMessages(open), HasSubstr("needs a range for `S`"));

  const std::string_view moved = R"(
      g (float[2, 3, N] x) => (y) <int64[1] rest = {-1}> {
        tail = Shape<start = 2>(x)
        target = Concat<axis = 0>(rest, tail)
        y = Reshape(x, target)
      })";
  EXPECT_TRUE(Typed(moved, R"("N": "1..8")").PlanArena().ok());
  const ArenaPlan assumed = Typed(moved, R"("N": "0..8")").PlanArena();
  EXPECT_FALSE(assumed.ok());
  EXPECT_THAT(PlanMessages(assumed), HasSubstr("which the ranges do not ensure"));
}

TEST_P(Planning, ReservesTheMostThatDataCanAskFor) {
  const TypedModel model = Typed("g (float[N, 2] x) => (y) { y = NonZero(x) }");
  const ArenaPlan plan = model.AtSizes({{"N", 5}}).PlanArena();
  EXPECT_EQ(PlacementOf(model, plan, "y").bytes, 2U * 10 * 8);
  EXPECT_EQ(PlacementOf(model, model.AtSizes({{"N", 50}}).PlanArena(), "y").bytes, 2U * 100 * 8);
}

// Each node reads earlier values that were picked at random.
std::string RandomSeries(std::mt19937& random) {
  std::string nodes;
  constexpr std::size_t kLength = 24;
  for (std::size_t i = 1; i <= kLength; ++i) {
    const std::size_t a = random() % i;
    const std::size_t b = random() % i;
    const std::vector<std::string> choices = {fmt::format("Neg(v{})", a),
                                              fmt::format("Identity(v{})", a),
                                              fmt::format("Concat<axis = 0>(v{}, v{})", a, b),
                                              fmt::format("Slice(v{}, one, end, zero, two)", a)};
    nodes += fmt::format("v{} = {}\n", i, choices[random() % choices.size()]);
  }
  return fmt::format(
      "g (float[N] v0) => (v{}, v{}) <int64[1] zero = {{0}}, int64[1] one = {{1}}, "
      "int64[1] two = {{2}}, int64[1] end = {{12}}> {{ {} }}",
      kLength, kLength / 2, nodes);
}

TEST_P(Planning, HoldsForRandomGraphs) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const TypedModel model = Typed(RandomSeries(random), R"("N": "1..9")");
    const ArenaPlan widest = model.PlanArena(8);
    for (const std::int64_t size : {1, 4, 9}) {
      const SizedModel sized = model.AtSizes({{"N", size}});
      ExpectPlanHolds(model, sized.PlanArena(4), sized);
      ExpectPlanHolds(model, widest, sized);
    }
  }
}

TEST(SizeTensors, AreForgottenIfTheArtifactWasEdited) {
  std::string bytes = BytesOf(CompileGraph(kHeadsGraph));
  for (std::size_t at = 0; (at = bytes.find("front", at)) != std::string::npos;) bytes[at] = 'F';
  const Artifact edited = Artifact::LoadBytes(bytes);
  const SizedModel sized = edited.AtSizes({{"B", 2}, {"S", 3}});
  ASSERT_TRUE(sized.FindValue("wanted"));
  EXPECT_EQ(sized.FindValue("wanted").value_or(SizedValue()).contents, std::nullopt);
  EXPECT_EQ(PlacementOf(edited, sized.PlanArena(), "wanted").home, Home::kArena);
}

TEST(Plans, PassOnTheErrorsOfTheirModel) {
  const Result broken = CompileGraph("g (float[2] x, float[3] w) => (y) { y = Add(x, w) }");
  EXPECT_EQ(broken.PlanArena().diagnostics.at(0).name, "broadcast-mismatch");
  EXPECT_FALSE(broken.AtSizes({}).PlanArena().ok());
  EXPECT_FALSE(broken.cost());
  EXPECT_EQ(RenderPlot(broken, broken.PlanArena()), "");
  EXPECT_FALSE(Artifact::LoadBytes("no model").PlanArena().ok());
}

}  // namespace
}  // namespace bbc::test
