#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// A sequence that ends early is padded to this length.
Dim LongestSequence(RuleContext& context) {
  return ExpectSize(context, 1, 1, "the maximum length");
}

void GreedySearch(RuleContext& context) {
  context.SetShape(0, {context.InputShape(0)[0], LongestSequence(context)});
}

void BeamSearch(RuleContext& context) {
  const Dim batch = context.InputShape(0)[0];
  const Dim beams = ExpectSize(context, 3, 1, "the number of beams");
  const Dim returned = ExpectSize(context, 4, 1, "the number of returned sequences");
  RequireAtLeast(context, beams, returned, "the number of beams");
  context.SetShape(0, {batch, returned, LongestSequence(context)});
  context.SetShape(1, {batch, returned});
  context.SetShape(2, {Dim(), batch, beams, Dim()});
}

}  // namespace

void AddGenerationRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"GreedySearch"},
                  "(i32[_, _], i32, i32?, f32?, i32?, i32?, i32?) -> i32", GreedySearch);
  AddMicrosoftOps(registry, {"Sampling"},
                  "(i32[_, _], i32, i32?, f32?, i32?, i32?, i32?, i32?, i32?) -> (i32, f32?)",
                  GreedySearch);
  AddMicrosoftOps(registry, {"BeamSearch"},
                  "(A, i32, i32?, i32, i32, H?, H?, i32?, i32?, i32?, i32?, i32?) -> (i32, H?, H?)",
                  BeamSearch);
  AddMicrosoftOps(registry, {"WhisperBeamSearch"},
                  "(A, i32, i32?, i32, i32, H?, H?, i32?, i32?, i32?, i32?, i32?, i32?, i32?, H?) "
                  "-> (i32, H?, H?, f32?, H?)",
                  BeamSearch);
  AddMicrosoftOps(registry, {"NGramRepeatBlock"}, "(i64[b, _], f32[b, v]) -> f32[b, v]");
}

}  // namespace bbc::core
