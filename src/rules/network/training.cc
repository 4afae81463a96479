#include <cstdint>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void ClassificationLoss(RuleContext& context) {
  // ONNX and ONNX Runtime take any other word as a reduction.
  const bool reduced = context.String("reduction", "mean") != "none";
  RequireRankBetween(context, 0, 2);
  const Shape& scores = context.InputShape(0);
  Shape samples;
  if (scores.ranked()) {
    Dims dims;
    for (std::size_t axis = 0; axis < scores.dims().size(); ++axis) {
      if (axis != 1) dims.push_back(scores.dims()[axis]);
    }
    samples = dims;
  }
  samples = ExpectShape(context, 1, samples, "the target");
  if (!context.Int("ignore_index")) ExpectIndices(context, 1, -scores[1], scores[1], "the targets");
  const Dim weights = ExpectShape(context, 2, {Dim()}, "the class weight")[0];
  if (context.Has(In(2)))
    RequireAtLeast(context, weights, scores[1], "the number of class weights");
  context.SetShape(0, reduced ? Shape::Scalar() : samples);
  context.SetShape(1, scores);
}

void MirrorInput(RuleContext& context, int input, int output) {
  context.Equate(In(input), Out(output));
  context.SetShape(output, context.InputShape(input));
}

// After the rate and the step come the tensors, their gradients and `states` more lists of that
// length. Each list but the gradients has its updated form among the outputs.
Rule OptimizerRule(int states) {
  return [states](RuleContext& context) {
    const int tensors = (context.input_count() - 2) / (states + 2);
    if (context.input_count() != 2 + (tensors * (states + 2)) ||
        context.output_count() != tensors * (states + 1)) {
      RuleContext::Fail(
          checks::kWrongArity,
          fmt::format("the node has {} and {}", Counted(context.input_count(), "input"),
                      Counted(context.output_count(), "output")),
          fmt::format("give the rate and the step, then {} inputs and {} outputs for each tensor",
                      states + 2, states + 1));
    }
    for (int output = 0; output < context.output_count(); ++output) {
      MirrorInput(context, 2 + output + (output < tensors ? 0 : tensors), output);
    }
  };
}

void Gradient(RuleContext& context) {
  const std::int64_t variables = ListLength(context, "xs");
  for (int i = 0; i < context.output_count() && i < variables; ++i) MirrorInput(context, i, i);
}

}  // namespace

void AddTrainingRules(RuleRegistry& registry) {
  registry.Add("", {"NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"}, ClassificationLoss);
  registry.Add("ai.onnx.preview.training", {"Adagrad", "Momentum"}, OptimizerRule(1));
  registry.Add("ai.onnx.preview.training", {"Adam"}, OptimizerRule(2));
  registry.Add("ai.onnx.preview.training", {"Gradient"}, Gradient);
}

}  // namespace bbc::core
