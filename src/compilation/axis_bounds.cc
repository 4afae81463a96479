#include "compilation/axis_bounds.h"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/notation.h"
#include "bindings/source.h"
#include "diag/checks/bindings.h"
#include "dims/text/names.h"
#include "fmt/format.h"
#include "solve/declarations.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

// Empty if the model gives the axis no name.
std::string_view DeclaredAxisName(const Value& input, std::size_t rank, std::size_t axis) {
  const DeclaredType* declared = input.declared;
  if (declared == nullptr || !declared->shape || declared->shape->size() != rank) return {};
  const std::string_view name = (*declared->shape)[axis].name;
  return IsPlaceholderDim(name) ? std::string_view() : name;
}

void TakeAxisBounds(const Spec& spec, const Value& input, InputSpec& given,
                    std::map<std::string, DimSpec>& bounds, Findings& findings) {
  if (!given.shape) return;
  std::vector<InputSpec::Axis>& axes = *given.shape;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::optional<DimSpec> bound = std::exchange(axes[i].bound, std::nullopt);
    if (!bound) continue;
    bound->place = given.text_place;
    std::string name = axes[i].name;
    if (name.empty()) name = DeclaredAxisName(input, axes.size(), i);
    if (name.empty()) name = axes[i].name = MakeIdentifier(fmt::format("{}_dim{}", input.name, i));
    const auto [entry, added] = bounds.emplace(name, *bound);
    if (added || ToString(entry->second) == ToString(*bound)) continue;
    findings.Report(checks::kInputConflict,
                    DiagnosticAt(spec, given.text_place,
                                 fmt::format("`{}` is one dim, but is bound to {} and to {}", name,
                                             ToString(entry->second), ToString(*bound)),
                                 fmt::format("give it the same sizes, or name this axis apart, as "
                                             "in `other={}`",
                                             ToString(*bound))));
  }
}

}  // namespace

bool MoveAxisBoundsToDims(const Model& model, Spec& spec, Findings& findings) {
  if (spec.inputs.empty()) return false;
  std::map<std::string, DimSpec> bounds;
  for (const BodyId entry : EntryPoints(model)) {
    for (const ValueId id : model.GraphOf(entry).inputs) {
      const auto given = spec.inputs.find(std::string(model.values[id].name));
      if (given == spec.inputs.end()) continue;
      TakeAxisBounds(spec, model.values[id], given->second, bounds, findings);
    }
  }
  for (const auto& [name, bound] : bounds) {
    if (!spec.dims.contains(MakeIdentifier(name))) spec.dims.emplace(name, bound);
  }
  return !bounds.empty();
}

}  // namespace bbc::core
