// Layers that carry a state of a fixed size from one call to the next.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// With `state_window`, the state has a leading axis for the states after the last few tokens.
Shape WindowedState(const RuleContext& context, Dims state) {
  const std::int64_t window = SpeculatedSteps(context, "state_window");
  if (window > 0) state.insert(state.begin(), window);
  return state;
}

// Checks the depthwise weight, input 1, and gives the number of earlier tokens that it reaches.
Dim CausalHistory(RuleContext& context, Dim channels, int bias) {
  Choice(context, "activation", {"none", "silu", "swish"});
  const Shape weight = ExpectShape(context, 1, {channels, 1, Dim()}, "the weight");
  RequireAtLeast(context, weight[2], 1, "the kernel size");
  ExpectShape(context, bias, {weight[0]}, "the bias");
  return (weight[2] - 1) * CountAttribute(context, "dilation", 1);
}

// CUDA can convolve a slice of the channels, and keep a longer state in either layout.
bool HasExtendedConvolution(const RuleContext& context) {
  const bool sliced = OptionalCount(context, "input_channels").has_value();
  const bool offset = OptionalCount(context, "input_channel_offset").has_value();
  const bool longer = OptionalCount(context, "state_length").has_value();
  const bool turned = IntChoice(context, "state_channels_last", {-1, 0, 1}) != -1;
  const bool captured = SpeculatedSteps(context, "state_update_capacity") > 0;
  if (!captured) RequireOmitted(context, Out(2), "the state update", "`state_update_capacity=0`");
  return sliced || offset || longer || turned || captured;
}

void ExtendedCausalConv(RuleContext& context) {
  RequireAttribute(context.Int("state_window", 0) == 0, "state_window",
                   "be 0 when the channels are sliced or the state is laid out anew");
  const Shape input = ShapeOfRank(context, 0, 3);
  const std::optional<std::int64_t> sliced = OptionalCount(context, "input_channels");
  const Dim channels = sliced ? *sliced : input[2];
  RequireAtLeast(context, input[2], channels + context.Int("input_channel_offset", 0),
                 "the input's channels");
  const Dim history = CausalHistory(context, channels, 2);
  const std::optional<std::int64_t> stated = OptionalCount(context, "state_length");
  const Dim length = stated ? *stated : history;
  RequireAtLeast(context, length, history, "`state_length`");
  const Shape state = context.Int("state_channels_last", -1) == 0
                          ? Shape{input[0], channels, length}
                          : Shape{input[0], length, channels};
  context.SetShape(0, input.With(2, channels));
  context.SetShape(1, ExpectShape(context, 3, state, "the past state"));
  context.SetShape(2, {input[0], context.Int("state_update_capacity", 0), channels});
}

void FusedCausalConv(RuleContext& context) {
  const bool channels_last = IntChoice(context, "channels_last", {0, 1}) == 1;
  const std::int64_t axes = IntChoice(context, "ndim", {1, 2, 3});
  RequireAttribute(axes == 1 || !channels_last, "ndim", "be 1 when `channels_last` is 1");
  if (HasExtendedConvolution(context)) {
    RequireAttribute(channels_last, "channels_last",
                     "be 1 when the channels are sliced or the state is laid out anew");
    ExtendedCausalConv(context);
    return;
  }
  if (axes > 1) {
    context.SetShape(0, ShapeOfRank(context, 0, static_cast<int>(axes) + 2));
    ShapeOfRank(context, 1, static_cast<int>(axes) + 2);
    context.GiveUp("a causal convolution over several axes has no agreed layout for its state");
    return;
  }
  RequireRankBetween(context, 0, 3, channels_last ? kMaxRank : 3);
  const Shape input = channels_last ? context.InputShape(0) : ShapeOfRank(context, 0, 3);
  if (!input.ranked()) return;
  // With channels last, they may be spread over several axes.
  const Dim channels = channels_last ? Product(std::span(input.dims()).subspan(2)) : input[1];
  const Shape state = input.With(channels_last ? 1 : 2, CausalHistory(context, channels, 2));
  context.SetShape(0, input);
  context.SetShape(1,
                   ExpectShape(context, 3, WindowedState(context, state.dims()), "the past state"));
}

void VarlenCausalConv(RuleContext& context) {
  const Shape input = ShapeOfRank(context, 0, 2);
  const Dim batch = PackedSequences(context, 2, input[0]);
  RequireAtLeast(context, input[0], batch, "the number of tokens");
  RequireGivenTogether(context, In(6), In(7), "the kernel's deltas and their mask");
  const std::int64_t group = CountAttribute(context, "group_size", 1);
  if (OptionalCount(context, "delta_offset") || group > 1) {
    RequireGiven(context, In(6), "the kernel's deltas", "`group_size` or `delta_offset`");
  }
  const Dim history = CausalHistory(context, input[1], 3);
  context.SetShape(0, input);
  context.SetShape(1, ExpectShape(context, 4, {batch, input[1], history}, "the initial state"));
  context.SetShape(2, {batch, CapturedSteps(context, 5, batch), input[1]});
}

void FusedLinearAttention(RuleContext& context) {
  const std::int64_t query_heads = CountAttribute(context, "q_num_heads");
  const std::int64_t state_heads = CountAttribute(context, "kv_num_heads");
  SplitEvenly(context, std::max(query_heads, state_heads), std::min(query_heads, state_heads),
              "the heads", "groups");
  const std::string_view update =
      Choice(context, "update_rule", {"gated_delta", "linear", "gated", "delta"});
  const std::string cause = fmt::format("the `update_rule` {}", update);
  if (update.starts_with("gated")) RequireGiven(context, In(4), "the decay", cause);
  if (update.ends_with("delta")) RequireGiven(context, In(5), "the update rate", cause);
  const Shape query = ShapeOfRank(context, 0, 3);
  const Shape key = ExpectShape(context, 1, query.With(2, Dim()), "the key");
  const Shape steps = ExpectShape(context, 2, key.With(2, Dim()), "the value");
  const Shape state = {steps[0], state_heads,
                       SplitEvenly(context, query[2], query_heads, "the query's size", "heads"),
                       SplitEvenly(context, steps[2], state_heads, "the value's size", "heads")};
  if (!context.Has(In(3))) context.Equate(In(0), Out(1));
  context.SetShape(0, steps.With(2, std::max(query_heads, state_heads) * state[3]));
  // Several heads of the state may share a key head.
  const Dim key_heads =
      SplitEvenly(context, key[2], state[2], "the key's size", "features of a head");
  SplitEvenly(context, state_heads, key_heads, "the state's heads", "key heads");
  ExpectAnyShapeOf(context, 4, {steps.With(2, state_heads), steps.With(2, state_heads * state[2])},
                   "the decay");
  ExpectAnyShapeOf(context, 5, {steps.With(2, state_heads), steps.With(2, 1)}, "the update rate");
  context.SetShape(1,
                   ExpectShape(context, 3, WindowedState(context, state.dims()), "the past state"));
}

void LinearAttentionGate(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  const Shape gates =
      ExpectShape(context, 3, context.InputShape(0), "the update rate's projection");
  ExpectElementCount(context, 1, gates[-1], "the bias");
  ExpectElementCount(context, 2, gates[-1], "the scale of the decay");
  if (context.Has(Out(1))) RequireGiven(context, In(3), "its projection", "the update rate");
  context.SetShape(0, gates);
  context.SetShape(1, gates);
}

struct DeltaNetSizes {
  Shape tokens;  // [count], or [batch, length].
  Dim key_heads;
  Dim value_heads;
  Dim key_size;
  Dim value_size;
};

DeltaNetSizes ReadDeltaNet(RuleContext& context) {
  RequireGivenTogether(context, In(1), In(2), "the key and the value");
  if (context.Has(In(1))) {
    RequireRankBetween(context, 0, 3, 4);
    const Shape key = ExpectShape(context, 1, context.InputShape(0), "the key");
    const Shape value = ExpectShape(context, 2, WithTail(key, 2, Dims(2)), "the value");
    return {.tokens = WithTail(value, 2, {}),
            .key_heads = key[-2],
            .value_heads = value[-2],
            .key_size = key[-1],
            .value_size = value[-1]};
  }
  RequireRankBetween(context, 0, 2, 3);
  RequireGiven(context, In(6), "the initial state", "a packed query");
  const Shape& packed = context.InputShape(0);
  const Shape state = ShapeOfRank(context, 6, 4);
  return {.tokens = WithTail(packed, 1, {}),
          .key_heads = SplitEvenly(context, packed[-1] - (state[1] * state[2]), state[3] * 2,
                                   "the size of the queries and keys", "features of their heads"),
          .value_heads = state[1],
          .key_size = state[3],
          .value_size = state[2]};
}

// Checks the gates, and gives the number of decays that a head has.
Dim CheckDeltaNetGates(RuleContext& context, const DeltaNetSizes& sizes) {
  const std::string_view update =
      Choice(context, "update_rule", {"gated_delta", "linear", "gated", "delta"});
  const std::string cause = fmt::format("the `update_rule` {}", update);
  RequireGivenExactlyIf(context, update.starts_with("gated"), In(4), "the decay", cause);
  RequireGivenExactlyIf(context, update.ends_with("delta"), In(5), "the update rate", cause);
  const Shape each_head = WithTail(sizes.tokens, 0, {sizes.value_heads});
  ExpectAnyShapeOf(context, 4, {each_head, WithTail(each_head, 0, {sizes.key_size})}, "the decay");
  ExpectShape(context, 5, each_head, "the update rate");

  Choice(context, "beta_activation", {"none", "sigmoid"});
  const std::string_view gate =
      Choice(context, "gate_activation", {"none", "softplus", "qwen", "sigmoid", "kda"});
  RequireAttribute(context.Float("gate_lower_bound", -5) < 0, "gate_lower_bound", "be negative");
  const std::string activation = fmt::format("the `gate_activation` {}", gate);
  RequireGivenExactlyIf(context, gate != "none", In(7), "the decay's scale", activation);
  RequireGivenExactlyIf(context, gate != "none", In(8), "the decay's bias", activation);
  ExpectShape(context, 7, {sizes.value_heads}, "the decay's scale");

  const Shape& decay = context.InputShape(4);
  Dim decays = 1;
  if (context.Has(In(4)) && (!decay.ranked() || !each_head.ranked())) return {};
  if (decay.rank() > each_head.rank()) decays = sizes.key_size;
  ExpectAnyShapeOf(context, 8,
                   {{sizes.value_heads}, {sizes.value_heads, decays}, {sizes.value_heads * decays}},
                   "the decay's bias");
  return decays;
}

Dim DeltaNetBatch(RuleContext& context, const Shape& tokens) {
  if (context.Has(In(3))) {
    context.Require(Cond(tokens.rank() < 2), [] {
      return Failure{.check = &checks::kRankMismatch,
                     .message = "with offsets, the tokens must lie in one row, but have two axes",
                     .help = "merge the batch and sequence axes, or leave out the offsets"};
    });
    return PackedSequences(context, 3, tokens[0]);
  }
  if (tokens.rank() != 1) return tokens[0];
  RequireGiven(context, In(6), "the initial state", "a row of tokens without offsets");
  SplitEvenly(context, tokens[0], context.InputShape(6)[0], "the tokens", "sequences");
  return context.InputShape(6)[0];
}

void GatedDeltaNet(RuleContext& context) {
  CountAttribute(context, "chunk_size", 64);
  const DeltaNetSizes sizes = ReadDeltaNet(context);
  RequireAtLeast(context, sizes.key_heads, 1, "the number of key heads");
  SplitEvenly(context, sizes.value_heads, sizes.key_heads, "the value heads", "key heads");
  const Dim decays = CheckDeltaNetGates(context, sizes);
  const Shape state = ExpectShape(
      context, 6,
      {DeltaNetBatch(context, sizes.tokens), sizes.value_heads, sizes.value_size, sizes.key_size},
      "the initial state");
  ExpectShape(context, 10, {1}, "the switch of the state update");
  const Dim step =
      (sizes.value_heads * (decays + sizes.value_size)) + (sizes.key_heads * sizes.key_size);
  context.SetShape(0, WithTail(sizes.tokens, 0, {sizes.value_heads, sizes.value_size}));
  context.SetShape(1, state);
  context.SetShape(2, {state[0], CapturedSteps(context, 9, state[0]) * step});
}

}  // namespace

void AddCarriedStateRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"CausalConvWithState"}, FusedCausalConv);
  AddMicrosoftOps(registry, {"VarlenCausalConvWithState"}, VarlenCausalConv);
  AddMicrosoftOps(registry, {"LinearAttention"}, FusedLinearAttention);
  AddMicrosoftOps(registry, {"LinearAttentionGate"}, LinearAttentionGate);
  AddMicrosoftOps(registry, {"GatedDeltaNet"}, GatedDeltaNet);
}

}  // namespace bbc::core
