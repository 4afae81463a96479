// Values that are the same in every run.

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "rewrite/evaluate/evaluator.h"
#include "rewrite/patterns.h"
#include "rewrite/sizes/size_index.h"

namespace bbc::core::rewrite {
namespace {

std::optional<std::int64_t> NumberOf(const Element& element) {
  if (const auto* size = std::get_if<Dim>(&element)) return size->constant();
  const auto* condition = std::get_if<Cond>(&element);
  if (condition == nullptr || (!condition->is_true() && !condition->is_false()))
    return std::nullopt;
  return condition->is_true() ? 1 : 0;
}

// Floats are left to the evaluator, which computes them as a runtime does.
std::optional<Dense> SolvedData(const Site& site, ValueId value) {
  const ElementType type = site.TypeOf(value);
  const Fact& fact = site.FactOf(value);
  const std::optional<Ints> dims = fact.shape.Static();
  if (!dims || !fact.form.plain() || !Dense::Holds(type)) return std::nullopt;
  if (fact.shape.ElementCount() == 0) return Dense::Owning(type, *dims, "");
  const std::optional<std::vector<Element>> formulas = FormulasOf(site, value);
  if (!formulas) return std::nullopt;
  std::vector<std::int64_t> numbers;
  for (const Element& element : *formulas) {
    const std::optional<std::int64_t> number = NumberOf(element);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return Dense::OfInts(type, *dims, numbers);
}

}  // namespace

Outcome ConstantAsWeight(const Site& site) {
  const Draft& draft = site.draft();
  const DraftValue& value = draft.values[site.Out()];
  if (!draft.TakesWeights(value.graph) || value.port || value.outside ||
      draft.BytesOf(site.Out()) > kLargestCopiedTensor) {
    return {};
  }
  const Dense* data = site.Data(site.Out());
  if (data == nullptr) return {};
  Patch patch = site.NewPatch();
  const ValueId weight = patch.AddConstant(*data);
  return site.Giving(weight, std::move(patch));
}

Outcome KnownValue(const Site& site) {
  const Op& op = site.op();
  if (!site.node().removable || op.Is(OpProperty::kConstant) || op.Is(OpProperty::kRandom) ||
      op.Is(OpProperty::kQuantizes)) {
    return {};
  }
  Patch patch = site.NewPatch();
  for (const ValueId output : site.node().outputs) {
    patch.results.emplace_back();
    if (!output || !site.draft().IsAlive(output)) continue;
    std::optional<Dense> data = SolvedData(site, output);
    if (!data) return {};
    patch.results.back() = patch.AddConstant(*std::move(data));
  }
  return patch;
}

Outcome FoldConstants(const Site& site) {
  Evaluator& evaluator = site.scene().evaluator;
  if (site.op().Is(OpProperty::kConstant) || !evaluator.HasConstantOperands(site)) return {};
  if (const std::string_view reason = evaluator.Admit(site); !reason.empty()) return Missed{reason};
  // The size is judged first, so that no weight is read in vain.
  Patch patch = site.NewPatch();
  if (!site.Affords(Evaluator::BytesOfResults(site), patch)) return Missed{kWouldGrow};
  if (!evaluator.IsWorthReading(site)) return Missed{"it would read a large weight that stays"};
  for (int i = 0; i < std::ssize(site.node().outputs); ++i) {
    const ValueId output = site.node().outputs[i];
    patch.results.emplace_back();
    if (!output || !site.draft().IsAlive(output)) continue;
    std::optional<Dense> data = evaluator.Evaluate(site, i);
    if (!data) return Missed{kNotExact};
    patch.results.back() = patch.AddConstant(*std::move(data), {}, evaluator.ReadsOutside(site));
  }
  return patch;
}

}  // namespace bbc::core::rewrite
