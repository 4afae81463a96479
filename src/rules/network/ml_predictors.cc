#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"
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
  const std::int64_t intercepts = ListLength(context, "intercepts");
  if (intercepts == 1 &&
      ListLength(context, "classlabels_ints") + ListLength(context, "classlabels_strings") == 0) {
    context.Narrow(Out(0), ElementType::kI64);
    context.SetShape(0, {FeatureMatrix(context)[0]});
    context.Dispute("runtimes disagree on the scores of a classifier without labels");
    return SetPredictions(context, 1, Dim());
  }
  const std::int64_t classes = SetLabels(context, "classlabels_ints");
  RequireAtLeast(context, classes, intercepts, "the number of class labels");
  const std::int64_t rows = intercepts > 0 ? intercepts : classes;
  SplitEvenly(context, ListLength(context, "coefficients"), rows, "`coefficients`", "classes");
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
  Choice(context, "kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
  if (const std::int64_t count = ListLength(context, "kernel_params"); count > 0) {
    RequireLength("kernel_params", count, 3, "give gamma, coef0 and the degree");
  }
  if (vectors > 0)
    SplitEvenly(context, ListLength(context, "support_vectors"), vectors, "`support_vectors`",
                "vectors");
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
  RequireSameLength("the values of `prob_a` and `prob_b`", ListLength(context, "prob_a"),
                    ListLength(context, "prob_b"));
  if (vectors > 0) {
    RequireSameLength("the classes and `vectors_per_class`", classes,
                      ListLength(context, "vectors_per_class"));
    RequireAtLeast(context, ListLength(context, "coefficients"), Dim(vectors) * (classes - 1),
                   "the length of `coefficients`");
    RequireAtLeast(context, ListLength(context, "rho"), FloorDiv(Dim(classes) * (classes - 1), 2),
                   "the length of `rho`");
  }
  // Without probabilities, the scores are those of each pair of classes.
  const bool pairwise = vectors > 0 && ListLength(context, "prob_a") == 0;
  const Dim pairs = classes > 2 ? FloorDiv(Dim(classes) * (classes - 1), 2) : 2;
  SetPredictions(context, 1, pairwise ? pairs : classes);
}

void SvmRegressor(RuleContext& context) {
  RequireMachineFeatures(context, context.Int("n_supports", 0), 1);
  RequireAtLeast(context, ListLength(context, "coefficients"), 1, "the length of `coefficients`");
  RequireAtLeast(context, ListLength(context, "rho"), 1, "the length of `rho`");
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

// Lists that hold one value each for the same things.
void RequireParallel(const RuleContext& context, const std::string& prefix,
                     std::initializer_list<std::string_view> names) {
  const std::string first = prefix + std::string(*names.begin());
  for (const std::string_view name : names) {
    const std::string list = prefix + std::string(name);
    if (context.FindAttribute(list + "_as_tensor") != nullptr) continue;
    RequireSameLength(fmt::format("the values of `{}` and `{}`", first, list),
                      ListLength(context, first), ListLength(context, list));
  }
}

void CheckNodeModes(const RuleContext& context) {
  static constexpr auto kModes =
      std::to_array<std::string_view>({"LEAF", "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT",
                                       "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER"});
  const Attribute* modes = context.FindAttribute("nodes_modes");
  if (modes == nullptr) return;
  for (const std::string_view mode : modes->strings) {
    if (std::ranges::find(kModes, mode) != kModes.end()) continue;
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("a tree has no node mode called `{}`", mode),
                      SuggestName(mode, kModes));
  }
}

// The names of the lists of the leaves' votes start with `votes`.
void SetForestPredictions(RuleContext& context, int output, const std::string& votes, Dim columns) {
  if (context.opset() >= 3) RequireEvidentRank(context, 0, 2, 2);
  RequireParallel(
      context, "nodes_",
      {"nodeids", "treeids", "featureids", "modes", "values", "truenodeids", "falsenodeids"});
  RequireParallel(context, votes, {"ids", "treeids", "nodeids", "weights"});
  CheckNodeModes(context);
  const std::string ids = votes + "ids";
  for (const std::int64_t id : IntsOrNone(context, ids)) {
    CheckAttributeRange(ids, id, 0, columns.constant().value_or(kMaxLayerAttribute) - 1);
  }
  RequireSplitFeatures(context);
  SetPredictions(context, output, columns);
}

void TreeEnsembleClassifier(RuleContext& context) {
  SetForestPredictions(context, 1, "class_", SetLabels(context, "classlabels_int64s"));
}

void TreeEnsembleRegressor(RuleContext& context) {
  Choice(context, "aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"});
  SetForestPredictions(context, 0, "target_", TreeTargets(context));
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
