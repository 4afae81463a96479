#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "rules/network/families.h"
#include "rules/network/ml.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void ArrayFeatureExtractor(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  const Shape& input = context.InputShape(0);
  const Dim count = context.InputShape(1).ElementCount();
  RequireAtLeast(context, count, 1, "the number of indices");
  ExpectIndices(context, 1, 0, input[-1], "the indices");
  context.SetShape(0, input.rank() == 1 ? Shape{1, count} : input.With(-1, count));
}

void CastMap(RuleContext& context) {
  const std::string_view to = Choice(context, "cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"});
  const ElementType number = to == "TO_FLOAT" ? ElementType::kF32 : ElementType::kI64;
  context.Narrow(Out(0), to == "TO_STRING" ? ElementType::kString : number);
  const bool dense = Choice(context, "map_form", {"DENSE", "SPARSE"}) == "DENSE";
  context.SetShape(0, {1, dense ? context.DataDependent("entries", 0, Dim())
                                : CountAttribute(context, "max_map", 1)});
}

// Strings become integers, and integers strings.
void SwapStringsAndIntegers(RuleContext& context) {
  bool settled = false;
  for (const auto& [from, to] : {std::pair(In(0), Out(0)), std::pair(Out(0), In(0))}) {
    const ElementType type = context.ElementTypeOf(from);
    if (type == ElementType::kUndefined) continue;
    context.Narrow(to, type == ElementType::kString ? ElementType::kI64 : ElementType::kString);
    settled = true;
  }
  if (!settled) context.Defer();
  KeepShape(context);
}

void CategoryMapper(RuleContext& context) {
  RequireSameLength("`cats_strings` and `cats_int64s`", ListLength(context, "cats_strings"),
                    ListLength(context, "cats_int64s"));
  SwapStringsAndIntegers(context);
}

void LabelEncoder(RuleContext& context) {
  if (context.opset() == 1) {
    SwapStringsAndIntegers(context);
    return;
  }
  const LabelList keys =
      ReadLabels(context, {"keys_strings", "keys_int64s", "keys_floats", "keys_tensor"});
  const LabelList values =
      ReadLabels(context, {"values_strings", "values_int64s", "values_floats", "values_tensor"});
  RequireSameLength("the keys and the values", keys.count, values.count);
  context.Narrow(In(0), keys.type);
  context.Narrow(Out(0), values.type);
  KeepShape(context);
}

void DictVectorizer(RuleContext& context) {
  context.Equate(In(0), Out(0));
  context.SetShape(0, {1, ReadLabels(context, {"string_vocabulary", "int64_vocabulary"}).count});
}

void FeatureVectorizer(RuleContext& context) {
  const std::span<const std::int64_t> widths = IntsOrNone(context, "inputdimensions");
  RequireSameLength("`inputdimensions` and the inputs", std::ssize(widths), context.input_count());
  Dim features = 0;
  for (const std::int64_t width : widths) {
    CheckAttributeRange("inputdimensions", width, 0);
    features = features + width;
  }
  Dim batch;
  for (int input = 0; input < context.input_count(); ++input) {
    RequireRankBetween(context, input, 1);
    const Shape& shape = context.InputShape(input);
    batch = RequireEqual(context, batch, shape.rank() == 1 ? 1 : shape[0], "the inputs' batches");
  }
  context.SetShape(0, {batch, features});
}

void Normalizer(RuleContext& context) {
  Choice(context, "norm", {"MAX", "L1", "L2"});
  RequireRankBetween(context, 0, 1, 2);
  KeepShape(context);
}

void OneHotEncoder(RuleContext& context) {
  const LabelList categories = ReadLabels(context, {"cats_strings", "cats_int64s"});
  if (!context.InputShape(0).ranked()) return;
  Dims result = context.InputShape(0).dims();
  result.push_back(categories.count);
  context.SetShape(0, result);
}

void Imputer(RuleContext& context) {
  ReadLabels(context, {"imputed_value_floats", "imputed_value_int64s"});
  RequireRankBetween(context, 0, 1);
  KeepShape(context);
}

void Scaler(RuleContext& context) {
  RequireSameLength("the values of `scale` and `offset`", ListLength(context, "scale"),
                    ListLength(context, "offset"));
  RequireRankBetween(context, 0, 1);
  const Shape& input = context.InputShape(0);
  for (const std::string_view name : {"scale", "offset"}) {
    const std::int64_t count = ListLength(context, name);
    if (count <= 1) continue;
    RequireEqual(context, input[input.rank() == 1 ? 0 : 1], count,
                 "the input's features and the scaler's");
  }
  KeepShape(context);
}

void ZipMap(RuleContext& context) {
  const LabelList classes = ReadLabels(context, {"classlabels_strings", "classlabels_int64s"});
  const Shape scores = FeatureMatrix(context);
  RequireEqual(context, scores[1], classes.count, "the scores of a sample and the class labels");
  Fact maps;
  maps.shape = Shape::Scalar();
  maps.form = Form().Inside(Container::kMap, classes.type).Inside(Container::kSequence);
  maps.length = scores[0];
  context.SetOutput(0, std::move(maps));
}

}  // namespace

void AddFeatureRules(RuleRegistry& registry) {
  registry.Add(kMlDomain, {"ArrayFeatureExtractor"}, ArrayFeatureExtractor);
  registry.Add(kMlDomain, {"Binarizer"}, KeepShape);
  registry.Add(kMlDomain, {"Imputer"}, Imputer);
  registry.Add(kMlDomain, {"CastMap"}, CastMap);
  registry.Add(kMlDomain, {"CategoryMapper"}, CategoryMapper);
  registry.Add(kMlDomain, {"DictVectorizer"}, DictVectorizer);
  registry.Add(kMlDomain, {"FeatureVectorizer"}, FeatureVectorizer);
  registry.Add(kMlDomain, {"LabelEncoder"}, LabelEncoder);
  registry.Add(kMlDomain, {"Normalizer"}, Normalizer);
  registry.Add(kMlDomain, {"OneHotEncoder"}, OneHotEncoder);
  registry.Add(kMlDomain, {"Scaler"}, Scaler);
  registry.Add(kMlDomain, {"ZipMap"}, ZipMap);
}

}  // namespace bbc::core
