#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/network/ml.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// `fits` says whether the input's features suit a predictor that was fitted on `fitted` of them.
void RequireFeatures(RuleContext& context, Cond (*fits)(Dim, Dim), Dim fitted) {
  const Dim features = FeatureMatrix(context)[1];
  context.Require(fits(features, fitted), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the input has {} features, but the predictor uses {}",
                                          features, fitted),
                   .help = "give it the columns that it was fitted on"};
  });
}

void SetPredictions(RuleContext& context, int output, Dim columns) {
  Choice(context, "post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"});
  context.SetShape(output, {FeatureMatrix(context)[0], columns});
}

// Types a classifier's first output, and gives the number of classes.
std::int64_t SetLabels(RuleContext& context, std::string_view integer_labels) {
  const LabelList labels = ReadLabels(context, {"classlabels_strings", integer_labels});
  context.Narrow(Out(0), labels.type);
  context.SetShape(0, {FeatureMatrix(context)[0]});
  return labels.count;
}

// ONNX Runtime only checks that it has coefficients enough.
void RequireCoefficients(RuleContext& context, std::int64_t rows) {
  RequireFeatures(context, Le, ListLength(context, "coefficients") / rows);
}

void LinearClassifier(RuleContext& context) {
  const std::int64_t classes = SetLabels(context, "classlabels_ints");
  const std::int64_t intercepts = ListLength(context, "intercepts");
  const std::int64_t rows = intercepts > 0 ? intercepts : classes;
  RequireCoefficients(context, rows);
  // One row of coefficients scores both of two classes.
  SetPredictions(context, 1, rows == 1 && classes == 2 ? 2 : rows);
}

void LinearRegressor(RuleContext& context) {
  const std::int64_t targets = CountAttribute(context, "targets", 1);
  RequireCoefficients(context, targets);
  SetPredictions(context, 0, targets);
}

// Without support vectors, the machine is linear, with `rows` rows of coefficients.
void RequireMachineFeatures(RuleContext& context, std::int64_t vectors, std::int64_t rows) {
  RequireFeatures(context, Eq,
                  vectors > 0 ? ListLength(context, "support_vectors") / vectors
                              : ListLength(context, "coefficients") / rows);
}

void SvmClassifier(RuleContext& context) {
  const std::int64_t classes = SetLabels(context, "classlabels_ints");
  std::int64_t vectors = 0;
  for (const std::int64_t count : IntsOrNone(context, "vectors_per_class")) {
    CheckAttributeRange("vectors_per_class", count, 0);
    vectors += count;
  }
  RequireMachineFeatures(context, vectors, classes);
  // Without probabilities, the scores are those of each pair of classes.
  const bool pairwise = vectors > 0 && ListLength(context, "prob_a") == 0;
  const Dim pairs = classes > 2 ? FloorDiv(Dim(classes) * (classes - 1), 2) : 2;
  SetPredictions(context, 1, pairwise ? pairs : classes);
}

void SvmRegressor(RuleContext& context) {
  RequireMachineFeatures(context, OptionalCount(context, "n_supports").value_or(0), 1);
  SetPredictions(context, 0, 1);
}

void RequireSplitFeatures(RuleContext& context) {
  const std::span<const std::int64_t> features = IntsOrNone(context, "nodes_featureids");
  const Attribute* modes = context.FindAttribute("nodes_modes");
  std::int64_t used = 0;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (modes != nullptr && i < modes->strings.size() && modes->strings[i] == "LEAF") continue;
    CheckAttributeRange("nodes_featureids", features[i], 0);
    used = std::max(used, features[i] + 1);
  }
  RequireFeatures(context, Ge, used);
}

Dim TreeTargets(const RuleContext& context) {
  return context.Int("n_targets") ? CountAttribute(context, "n_targets") : Dim();
}

void TreeEnsembleClassifier(RuleContext& context) {
  RequireSplitFeatures(context);
  SetPredictions(context, 1, SetLabels(context, "classlabels_int64s"));
}

void TreeEnsembleRegressor(RuleContext& context) {
  RequireSplitFeatures(context);
  SetPredictions(context, 0, TreeTargets(context));
}

void TreeEnsemble(RuleContext& context) {
  RequireSplitFeatures(context);
  context.SetShape(0, {ShapeOfRank(context, 0, 2)[0], TreeTargets(context)});
}

}  // namespace

void AddPredictorRules(RuleRegistry& registry) {
  registry.Add(kMlDomain, {"LinearClassifier"}, LinearClassifier);
  registry.Add(kMlDomain, {"LinearRegressor"}, LinearRegressor);
  registry.Add(kMlDomain, {"SVMClassifier"}, SvmClassifier);
  registry.Add(kMlDomain, {"SVMRegressor"}, SvmRegressor);
  registry.Add(kMlDomain, {"TreeEnsembleClassifier"}, TreeEnsembleClassifier);
  registry.Add(kMlDomain, {"TreeEnsembleRegressor"}, TreeEnsembleRegressor);
  registry.Add(kMlDomain, {"TreeEnsemble"}, TreeEnsemble);
}

}  // namespace bbc::core
