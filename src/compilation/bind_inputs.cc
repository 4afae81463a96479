#include "compilation/bind_inputs.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/source.h"
#include "diag/checks/bindings.h"
#include "diag/checks/load.h"
#include "dims/size_range.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

void OverrideShape(const Compilation& compilation, ValueId input,
                   std::span<const InputSpec::Axis> axes, InputOverride& result) {
  const DeclaredType* declared = compilation.model.values[input].declared;
  const auto& fixed_dims = compilation.problem.fixed_dims;
  const std::span<const DeclaredDim> old =
      declared != nullptr ? declared->shape.value_or(std::span<const DeclaredDim>())
                          : std::span<const DeclaredDim>();
  const bool same_rank = old.size() == axes.size();
  result.replaces_shape = !same_rank;
  std::vector<DeclaredDim> dims;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const DeclaredDim before = same_rank ? old[i] : DeclaredDim();
    const bool kept = !axes[i].size && axes[i].name.empty();
    dims.push_back(kept ? before : DeclaredDim{axes[i].size, axes[i].name});
    const std::string& name = axes[i].name;
    if (!name.empty() &&
        (!IsPlainDimName(name) || (absl::StrContains(name, '-') && name != before.name))) {
      result.formula_axes.push_back(static_cast<int>(i));
    }
    const bool was_given = before.size.value_or(-1) >= 0 || !before.name.empty();
    const auto fixed = fixed_dims.find(axes[i].name);
    if (fixed != fixed_dims.end() && before.size == fixed->second) continue;
    result.replaces_shape |=
        was_given && (dims.back().size != before.size || dims.back().name != before.name);
  }
  result.shape = std::move(dims);
}

void BindInput(Compilation& compilation, ValueId input, const InputSpec& given,
               Findings& findings) {
  const Lattice& lattice = compilation.lattice;
  InputOverride result{.types = DeclaredInputTypes(compilation.model, lattice, input)};
  if (const TypeId type = TypeOf(given, lattice)) {
    const bool carried =
        ElementOf(result.types.only()) != ElementType::kUndefined && IsCustomTensor(lattice, type);
    const TypeSet narrowed = carried ? TypeSet(type) : result.types & lattice.Leaves(type);
    if (narrowed.empty()) {
      findings.Report(
          checks::kInputConflict,
          DiagnosticAt(compilation.spec, given.place,
                       fmt::format("the model declares `{}` as {}, so it cannot be {}",
                                   compilation.model.values[input].name,
                                   lattice.Describe(result.types), lattice.ShortName(type)),
                       fmt::format("write `{}` here, or export the model with the other type",
                                   lattice[lattice.Cover(result.types)].id)));
    } else {
      result.types = narrowed;
    }
  }
  if (given.shape) OverrideShape(compilation, input, *given.shape, result);
  compilation.problem.inputs.emplace(input, std::move(result));
}

// A weight's data decides all else, so the spec can only say which custom type that data carries.
void BindWeight(Compilation& compilation, ValueId weight, const InputSpec& given,
                Findings& findings) {
  const TypeId type = TypeOf(given, compilation.lattice);
  if (type && IsCustomTensor(compilation.lattice, type) && !given.shape && !given.elements) {
    compilation.problem.inputs.emplace(weight, InputOverride{.types = type});
    return;
  }
  findings.Report(
      checks::kUnknownInput,
      DiagnosticAt(
          compilation.spec, given.place,
          fmt::format("`{}` is a weight, not an input", compilation.model.values[weight].name),
          "remove it: a weight takes only a tensor type from `types`, and no shape"));
}

}  // namespace

std::string HelpWithName(std::string_view name, std::span<const std::string_view> names,
                         const Findings& findings) {
  constexpr std::size_t kMaxSuggestions = 50;
  return findings.all().size() < kMaxSuggestions ? SuggestName(name, names)
                                                 : "correct or remove it";
}

void BindInputs(Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  const Spec& spec = compilation.spec;
  for (const auto& [name, sizes] : spec.dims) {
    if (sizes.fixed()) compilation.problem.fixed_dims.emplace(name, sizes.min);
    if (!sizes.formula.empty()) compilation.problem.derived_dims.emplace(name, sizes.formula);
  }
  compilation.problem.gone_dims = compilation.fixed_earlier;
  if (spec.inputs.empty()) return;
  std::vector<std::string_view> names;
  for (const BodyId entry : EntryPoints(model)) {
    for (const ValueId input : model.GraphOf(entry).inputs) {
      names.push_back(model.values[input].name);
      const auto given = spec.inputs.find(std::string(names.back()));
      if (given != spec.inputs.end()) BindInput(compilation, input, given->second, findings);
    }
  }
  std::ranges::sort(names);
  absl::flat_hash_map<std::string_view, ValueId> weights;
  if (model.main) {
    for (const ValueId id : model.GraphOf(model.main).weights) weights[model.values[id].name] = id;
  }
  for (const auto& [name, given] : spec.inputs) {
    if (std::ranges::binary_search(names, name)) continue;
    if (const auto weight = weights.find(name); weight != weights.end()) {
      BindWeight(compilation, weight->second, given, findings);
      continue;
    }
    findings.Report(
        checks::kUnknownInput,
        DiagnosticAt(spec, given.place, fmt::format("the model has no input `{}`", name),
                     names.empty() ? "remove it: the model has no inputs"
                                   : HelpWithName(name, names, findings)));
  }
}

const BoundDim* FindBoundDim(const Spec& spec, const InputDim& dim) {
  auto entry = spec.dims.find(dim.declared_name);
  if (entry == spec.dims.end()) entry = spec.dims.find(dim.name);
  return entry == spec.dims.end() ? nullptr : &*entry;
}

std::vector<Cond> BoundRanges(const Spec& spec, const Solution& solution) {
  std::vector<Cond> ranges = solution.axes_exist;
  // Plain ranges come first: learning a relation may replace one of its dims by a formula.
  for (const bool derived : {false, true}) {
    for (const InputDim& dim : solution.input_dims) {
      const BoundDim* bound = FindBoundDim(spec, dim);
      if (bound == nullptr || dim.dim.constant()) continue;
      const Dim formula = InputFormula(solution, bound->second.formula);
      if (formula.known() != derived) continue;
      if (derived) ranges.push_back(Eq(dim.dim, formula));
      std::ranges::copy(Within(derived ? formula : dim.dim, bound->second.range()),
                        std::back_inserter(ranges));
    }
  }
  return ranges;
}

void LearnBoundRanges(const Spec& spec, const Solution& solution) {
  for (const Cond range : BoundRanges(spec, solution)) {
    if (Prove(range) != Truth::kNo) solution.env->Learn(range);
  }
}

}  // namespace bbc::core
