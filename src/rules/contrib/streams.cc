// Hyper-connections, which keep several residual streams, and the n-gram memory that feeds them.

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Input 0 is [..., branches, size] or, with `num_branches`, [..., branches * size].
struct Streams {
  Shape leading;
  Dim branches;
  Dim size;
  bool flat = false;

  Shape With(const Dims& tail) const { return WithTail(leading, 0, tail); }
};

Streams ReadStreams(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const std::optional<std::int64_t> branches = OptionalCount(context, "num_branches");
  RequireRankBetween(context, 0, branches ? 1 : 2);
  if (!branches)
    return {.leading = WithTail(input, 2, {}), .branches = input[-2], .size = input[-1]};
  return {
      .leading = WithTail(input, 1, {}),
      .branches = *branches,
      .size = SplitEvenly(context, input[-1], *branches, "the width of the streams", "branches"),
      .flat = true};
}

// A gate has a value for each branch, or for each of its features.
std::vector<Shape> GateShapes(const Streams& streams) {
  return {streams.With({streams.branches}), streams.With({streams.branches, 1}),
          streams.With({streams.branches, streams.size})};
}

void BranchwiseNorm(RuleContext& context) {
  const Streams streams = ReadStreams(context);
  ExpectAnyShapeOf(
      context, 1,
      {{streams.size}, {streams.branches * streams.size}, {streams.branches, streams.size}},
      "the scale");
  KeepShape(context);
}

void MixStreamsBefore(RuleContext& context) {
  const Streams streams = ReadStreams(context);
  std::vector<Shape> gates = GateShapes(streams);
  if (streams.flat) gates.push_back(context.InputShape(0));
  ExpectAnyShapeOf(context, 1, gates, "the gate");
  context.SetShape(0, streams.With({streams.size}));
}

void MixStreamsAfter(RuleContext& context) {
  const Streams streams = ReadStreams(context);
  ExpectShape(context, 1, streams.With({streams.size}), "the block's output");
  ExpectAnyShapeOf(context, 2, GateShapes(streams), "the gate");
  ExpectShape(context, 3, streams.With({streams.branches, streams.branches}), "the mixing matrix");
  KeepShape(context);
}

void EngramGate(RuleContext& context) {
  if (context.Has(Out(1))) RequireGiven(context, In(5), "its scale", "the normalised result");
}

// Sets the hashes of tokens of this shape, and gives the shape of the ids that are carried over.
// The optional operands start at `past`.
Shape HashNGrams(RuleContext& context, const Shape& tokens, Dim batch, int past) {
  const std::int64_t longest = context.RequiredInt("max_ngram_size");
  CheckAttributeRange("max_ngram_size", longest, 2);
  const Dim heads = Dim(longest - 1) * CountAttribute(context, "n_head_per_ngram");
  RequireAtLeast(context, ShapeOfRank(context, 1, 1)[0], longest, "the number of multipliers");
  ExpectShape(context, 2, {heads}, "the vocabulary sizes");
  ExpectShape(context, past + 1, {heads}, "the heads' offsets");
  ExpectShape(context, past + 2, Shape::Scalar(), "the id that ends a sequence");
  ExpectShape(context, past + 3, tokens, "the segment ids");
  Shape history = ExpectShape(context, past, {batch, longest - 1}, "the past ids");
  context.SetShape(0, WithTail(tokens, 0, {heads}));
  context.SetShape(1, history);
  return history;
}

void NGramHashMapping(RuleContext& context) {
  const Shape tokens = ShapeOfRank(context, 0, 2);
  HashNGrams(context, tokens, tokens[0], 3);
}

void VarlenNGramHashMapping(RuleContext& context) {
  const Shape tokens = ShapeOfRank(context, 0, 1);
  const Dim batch = PackedSequences(context, 3, tokens[0]);
  RequireAtLeast(context, tokens[0], batch, "the number of tokens");
  const Shape history = HashNGrams(context, tokens, batch, 4);
  if (context.Has(In(8))) RequireGiven(context, In(7), "the segment ids", "a past segment id");
  context.SetShape(2, ExpectShape(context, 8, history, "the past segment ids"));
  context.SetShape(3, {history[0], CapturedSteps(context, 9, history[0]), history[1]});
}

}  // namespace

void AddStreamRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"BranchwiseRMSNorm"}, BranchwiseNorm);
  AddMicrosoftOps(registry, {"HyperConnectionPreMix"}, MixStreamsBefore);
  AddMicrosoftOps(registry, {"HyperConnectionPostMix"}, MixStreamsAfter);
  AddMicrosoftOps(registry, {"EngramGate"},
                  "(T[b, s, c, h], T[b, s, c, h], T[b, s, h], T[c, h], T[c, h], T[c, h]?) -> "
                  "(T[b, s, c, h], T[b, s, c, h]?)",
                  EngramGate);
  AddMicrosoftOps(registry, {"NGramHashMapping"}, NGramHashMapping);
  AddMicrosoftOps(registry, {"VarlenNGramHashMapping"}, VarlenNGramHashMapping);
}

}  // namespace bbc::core
