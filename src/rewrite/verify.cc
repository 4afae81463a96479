#include "rewrite/verify.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fmt/format.h"

namespace bbc::core {
namespace {

// Each gives the size of the first input dim, and what each further one adds.
constexpr auto kTrialSizes = std::to_array<std::array<std::int64_t, 2>>(
    {{0, 0}, {1, 0}, {2, 1}, {3, 4}, {32, 0}, {64, 32}, {224, 0}});

// Both solutions number the symbols of the inputs alike.
bool DifferAtSomeSize(Dim old_size, Dim new_size, std::span<const Cond> given) {
  if (StageOf(old_size) > DimStage::kInput || StageOf(new_size) > DimStage::kInput) return false;
  return std::ranges::any_of(kTrialSizes, [&](const auto& trial) {
    const auto sizes = [&](SymbolId id) {
      return std::optional(trial[0] + (trial[1] * id.index()));
    };
    const auto holds = [&](Cond each) { return Evaluate(each, sizes).value_or(false); };
    const std::optional<std::int64_t> a = Evaluate(old_size, sizes);
    const std::optional<std::int64_t> b = Evaluate(new_size, sizes);
    return a && b && a != b && std::ranges::all_of(given, holds);
  });
}

bool Differ(const Lattice& lattice, const SolvedValue& a, const SolvedValue& b,
            std::span<const Cond> given) {
  const Fact& old_fact = *a.fact;
  const Fact& new_fact = *b.fact;
  if (!lattice.Meet(a.type, b.type) ||
      (old_fact.form.known() && new_fact.form.known() && old_fact.form != new_fact.form)) {
    return true;
  }
  if (!old_fact.form.plain() || !old_fact.shape.ranked() || !new_fact.shape.ranked()) return false;
  return !std::ranges::equal(old_fact.shape.dims(), new_fact.shape.dims(),
                             [&](Dim x, Dim y) { return !DifferAtSomeSize(x, y, given); });
}

}  // namespace

std::string FindChangedOutput(const Lattice& lattice, SolvedModel before, SolvedModel after,
                              std::span<const Cond> promised) {
  std::vector<Cond> given(promised.begin(), promised.end());
  // Either may know of a requirement that the other does not, and has simplified its sizes by it.
  for (const Solution* solution : {&before.solution, &after.solution}) {
    for (const SizeCondition& each : solution->requirements) given.push_back(each.condition);
  }
  // What data must meet may narrow the input sizes in ways that no requirement states.
  if (!before.solution.data_requirements.empty() || !after.solution.data_requirements.empty()) {
    given.emplace_back(false);
  }
  const std::vector<ValueId>& old_outputs = before.model.GraphOf(before.model.main).outputs;
  const std::vector<ValueId>& new_outputs = after.model.GraphOf(after.model.main).outputs;
  if (old_outputs.size() != new_outputs.size()) return "the number of outputs changed";
  for (std::size_t i = 0; i < old_outputs.size(); ++i) {
    const std::string_view name = before.model.values[old_outputs[i]].name;
    if (name != after.model.values[new_outputs[i]].name) {
      return fmt::format("the output `{}` lost its name", name);
    }
    if (Differ(lattice, before.solution.values[old_outputs[i]],
               after.solution.values[new_outputs[i]], given)) {
      return fmt::format("the output `{}` was {} and became {}", name,
                         DescribeValue(lattice, before.solution, old_outputs[i]),
                         DescribeValue(lattice, after.solution, new_outputs[i]));
    }
  }
  return "";
}

}  // namespace bbc::core
