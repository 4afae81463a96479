#include "rules/network/ml.h"

#include <string>
#include <vector>

#include "base/checked.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

LabelList LabelsIn(const Model& model, const Attribute& list) {
  if (list.tensor) {
    const Tensor& tensor = model.tensors[list.tensor];
    return {.type = tensor.element, .count = CheckedProduct(tensor.dims).value_or(0)};
  }
  if (!list.strings.empty())
    return {.type = ElementType::kString, .count = std::ssize(list.strings)};
  if (!list.floats.empty()) return {.type = ElementType::kF32, .count = std::ssize(list.floats)};
  return {.type = ElementType::kI64, .count = std::ssize(list.ints)};
}

}  // namespace

LabelList ReadLabels(const RuleContext& context, std::initializer_list<std::string_view> names) {
  LabelList found;
  int filled = 0;
  for (const std::string_view name : names) {
    const Attribute* list = context.FindAttribute(name);
    const LabelList labels = list == nullptr ? LabelList() : LabelsIn(context.model(), *list);
    if (labels.count == 0) continue;
    found = labels;
    ++filled;
  }
  if (filled == 1) return found;
  std::vector<std::string> quoted;
  for (const std::string_view name : names) quoted.push_back(fmt::format("`{}`", name));
  RuleContext::Fail(
      filled == 0 ? checks::kMissingAttribute : checks::kInvalidAttribute,
      fmt::format("one of {} must hold values, but {} do", JoinWords(quoted, "and"), filled),
      "fill exactly one of these attributes");
}

void RequireSameLength(std::string_view lists, std::int64_t a, std::int64_t b) {
  if (a == b) return;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("{} must be equally many, but are {} and {}", lists, a, b),
                    "convert the model again from the fitted estimator");
}

Shape FeatureMatrix(const RuleContext& context) {
  RequireRankBetween(context, 0, 1, 2);
  const Shape& input = context.InputShape(0);
  return {input.rank() == 1 ? 1 : input[0], input[-1]};
}

}  // namespace bbc::core
