#include <cstdint>

#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"
#include "solve/engine/regions.h"

namespace bbc::core {
namespace {

// Gives the length to which a sequence that ends early is padded. A `model_type` of 0 continues its
// input; the others encode it, 2 from audio features.
Dim LongestSequence(RuleContext& context) {
  const std::int64_t model = IntChoice(context, "model_type", {0, 1, 2});
  RequireAttribute(model == 0 || context.FindAttribute("encoder") != nullptr, "encoder",
                   "be given, unless `model_type` is 0");
  const Shape input = ShapeOfRank(context, 0, model == 2 ? 3 : 2);
  ExpectSingleValues(context, {1, 2}, "a limit of the length");
  const Dim longest = ExpectSize(context, 1, 1, "the maximum length");
  if (model == 0) RequireAtLeast(context, longest, input[1] + 1, "the maximum length");
  return longest;
}

void GreedySearch(RuleContext& context) {
  SolveOpaqueRegions(context);
  context.SetShape(0, {context.InputShape(0)[0], LongestSequence(context)});
}

void BeamSearch(RuleContext& context) {
  SolveOpaqueRegions(context);
  const Dim batch = context.InputShape(0)[0];
  // The schema calls these optional.
  RequireGiven(context, In(2), "the minimum length", "a beam search");
  RequireGiven(context, In(5), "the length penalty", "a beam search");
  ExpectSingleValues(context, {3, 4, 5}, "a setting of the search");
  const Dim beams = ExpectSize(context, 3, 1, "the number of beams");
  const Dim returned = ExpectSize(context, 4, 1, "the number of returned sequences");
  RequireAtLeast(context, beams, returned, "the number of beams");
  context.SetShape(0, {batch, returned, LongestSequence(context)});
  context.SetShape(1, {batch, returned});
  context.SetShape(2, {Dim(), batch, beams, Dim()});
}

// It appends the predicted tokens up to the first that departs from the source.
void BifurcationDetector(RuleContext& context) {
  IntBetween(context, "min_ngram_size", 1, 1, CountAttribute(context, "max_ngram_size", 3));
  ShapeOfRank(context, 0, 1);
  ExpectElementCount(context, 2, 1, "the index of the last match");
  const Dim tokens = ShapeOfRank(context, 1, 1)[0];
  context.SetShape(0, {context.Has(In(3)) ? context.DataDependent("tokens", 0, Dim()) : tokens});
  context.SetShape(1, context.InputShape(2));
}

}  // namespace

void AddGenerationRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"GreedySearch", "Sampling"}, GreedySearch);
  AddMicrosoftOps(registry, {"BeamSearch", "WhisperBeamSearch"}, BeamSearch);
  AddMicrosoftOps(registry, {"BifurcationDetector"}, BifurcationDetector);
  AddMicrosoftOps(registry, {"NGramRepeatBlock"}, "(i64[b, _], f32[b, v]) -> f32[b, v]",
                  [](RuleContext& context) { CountAttribute(context, "ngram_size"); });
}

}  // namespace bbc::core
