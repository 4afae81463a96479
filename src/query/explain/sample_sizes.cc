#include "query/explain/sample_sizes.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "compilation/bind_inputs.h"
#include "compilation/size_choice.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// As the file or the bindings have it: TensorRT refuses a profile for a model that is static.
bool IsDynamicInput(const Value& input, const Shape& shape) {
  if (!shape.Static()) return true;
  const auto is_open = [](const DeclaredDim& dim) { return dim.size.value_or(-1) < 0; };
  const DeclaredType* declared = input.declared;
  return declared == nullptr || !declared->shape || std::ranges::any_of(*declared->shape, is_open);
}

// An axis without a size is -1.
std::vector<std::int64_t> ShapeAt(const DimEnv& env, const Shape& shape, const NamedSizes& sizes) {
  const auto size_of = [&](SymbolId id) {
    const auto size = sizes.find(env.symbol(id).name);
    return size == sizes.end() ? std::nullopt : std::optional(size->second);
  };
  std::vector<std::int64_t> numbers;
  for (const Dim dim : shape.dims()) numbers.push_back(Evaluate(dim, size_of).value_or(-1));
  return numbers;
}

// Empty if the input can be part of a profile.
std::string ObstacleIn(const ShapeProfile::Input& input, const Fact& fact) {
  if (!fact.form.plain() || !fact.shape.ranked()) {
    return fmt::format("the input `{}` is no tensor of known rank", input.name);
  }
  const auto breaks_list = [](char c) { return c == ',' || c == '\'' || absl::ascii_iscntrl(c); };
  if (std::ranges::any_of(input.name, breaks_list)) {
    return fmt::format("trtexec cannot take the name `{}`", input.name);
  }
  const bool ascends =
      std::ranges::all_of(input.min, [](std::int64_t size) { return size >= 0; }) &&
      std::ranges::equal(input.min, input.opt, std::less_equal()) &&
      std::ranges::equal(input.opt, input.max, std::less_equal());
  return ascends ? "" : fmt::format("an axis of `{}` shrinks as the dims grow", input.name);
}

}  // namespace

NamedSizes SampleSizes(const Compilation& compilation) {
  const Solution& solution = compilation.solution;
  std::vector<SizeCondition> conditions = solution.requirements;
  conditions.insert(conditions.end(), solution.assumptions.begin(), solution.assumptions.end());
  std::optional<NamedSizes> sizes = SizeChoice(compilation.spec, solution, conditions).Greatest();
  if (!sizes) sizes = SizeChoice(compilation.spec, solution, {}).Greatest();
  return sizes.value_or(NamedSizes());
}

ShapeProfile ProfileOf(const Compilation& compilation) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.solution;
  if (!model.main) return {.obstacle = "the model has no main graph"};
  const SizeChoice choice(compilation.spec, solution, solution.requirements);
  const std::optional<NamedSizes> least = choice.Least();
  const std::optional<NamedSizes> greatest = least ? choice.Greatest(*least) : std::nullopt;
  if (!least || !greatest) return {.obstacle = "bbc found no sizes that meet all requirements"};
  const NamedSizes midway = choice.Midway(*least, *greatest).value_or(*greatest);

  ShapeProfile profile;
  for (const ValueId id : model.GraphOf(model.main).inputs) {
    const Value& value = model.values[id];
    const Fact& fact = *solution.values[id].fact;
    if (value.tensor || !IsDynamicInput(value, fact.shape)) continue;
    profile.inputs.push_back({.name = std::string(value.name),
                              .min = ShapeAt(*solution.env, fact.shape, *least),
                              .opt = ShapeAt(*solution.env, fact.shape, midway),
                              .max = ShapeAt(*solution.env, fact.shape, *greatest)});
    std::string obstacle = ObstacleIn(profile.inputs.back(), fact);
    if (!obstacle.empty()) return {.obstacle = std::move(obstacle)};
  }
  for (const InputDim& dim : solution.input_dims) {
    if (FindBoundDim(compilation.spec, dim) != nullptr || dim.dim.constant()) continue;
    if (least->at(dim.name) == greatest->at(dim.name)) profile.open_dims.push_back(dim.name);
  }
  return profile;
}

}  // namespace bbc::core
