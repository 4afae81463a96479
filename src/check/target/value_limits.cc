#include "check/target/value_limits.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "compilation/bind_inputs.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {

ValueLimits::ValueLimits(const Compilation& compilation, const Target& target, TargetReport& report)
    : model_(compilation.model),
      lattice_(compilation.lattice),
      solution_(compilation.solution),
      spec_(compilation.spec),
      target_(target),
      report_(report) {
  if (target.types) {
    for (const std::string& id : *target.types) {
      if (const TypeId type = lattice_.Find(id)) types_ = types_ | lattice_.Leaves(type);
    }
  }
  for (const InputDim& dim : solution_.input_dims) input_dims_.emplace(dim.name, &dim);
}

void ValueLimits::CheckValue(TargetSite site) {
  if (report_.IsSilent(site.value) || !checked_.insert(site.value).second) return;
  const SolvedValue& solved = solution_.values[site.value];
  const Shape& shape = solved.fact->shape;
  if (target_.types && !IsConstantParameter(site.value)) CheckType(site, solved.type);
  // Triggers, peers and the like have no shape.
  if (!shape.ranked() && !lattice_.Meet(solved.type, lattice_.Find("tensor"))) return;
  if (target_.max_rank) CheckRank(site, shape, *target_.max_rank);
  if (target_.static_shapes) CheckStatic(site, shape);
}

// Such as a Reshape's target. An op that computes with one gives a result, which is checked.
bool ValueLimits::IsConstantParameter(ValueId id) const {
  const Value& value = model_.values[id];
  return solution_.values[id].type == TensorType(ElementType::kI64) &&
         (value.tensor ||
          (value.producer && model_.OpOf(value.producer).Is(OpProperty::kConstant)));
}

void ValueLimits::CheckType(TargetSite site, TypeId type) {
  const TypeSet& possible = lattice_.Leaves(type);
  if (types_.Includes(possible)) return;
  if (!(types_ & possible).empty()) {
    report_.CannotTell("type", site);
    return;
  }
  report_.Refuse(checks::kTargetType, lattice_[type].id, site, [&] {
    return TargetRefusal{
        fmt::format("`{}` is {} and {} has only {}", NameAt(site), lattice_.ShortName(type),
                    report_.label(), lattice_.Describe(types_)),
        fmt::format("convert the model or, if the backend has this type, add \"{}\" to the "
                    "target's `types`",
                    lattice_[type].id)};
  });
}

void ValueLimits::CheckRank(TargetSite site, const Shape& shape, int max_rank) {
  if (!shape.ranked()) report_.CannotTell("shape", site);
  if (shape.rank() <= max_rank) return;
  report_.Refuse(checks::kTargetRank, fmt::to_string(shape.rank()), site, [&] {
    return TargetRefusal{fmt::format("`{}` has rank {} and {} allows at most {}", NameAt(site),
                                     shape.rank(), report_.label(), max_rank),
                         "merge axes with a Reshape or drop those of size 1 with a Squeeze or, if "
                         "the backend takes this rank, raise the target's `max_rank`"};
  });
}

void ValueLimits::CheckStatic(TargetSite site, const Shape& shape) {
  if (!shape.ranked() && model_.IsMainInput(site.value)) {
    report_.Refuse(checks::kTargetDynamicShape, fmt::format("input {}", NameAt(site)), site, [&] {
      return TargetRefusal{fmt::format("`{}` has no shape and {} needs static shapes", NameAt(site),
                                       report_.label()),
                           "give its shape under `inputs` in spec.json"};
    });
  } else if (shape.stage() == DimStage::kUnknown) {
    report_.CannotTell("shape", site);
  }
  for (const Dim size : shape.dims()) {
    // Other symbols may cancel out with the one that bbc could not derive.
    if (size.constant() || StageOf(size) == DimStage::kUnknown) continue;
    for (const SymbolId symbol : SymbolsOf(size)) {
      if (!refused_symbols_.insert(symbol).second) continue;
      const auto found = input_dims_.find(solution_.env->symbol(symbol).name);
      if (found == input_dims_.end()) {
        RefuseDataDependentSize(site);
      } else {
        RefuseInputDim(site, *found->second);
      }
    }
  }
}

void ValueLimits::RefuseDataDependentSize(TargetSite site) {
  const std::string op = site.node ? QualifiedName(model_.OpOf(site.node)) : "";
  report_.Refuse(checks::kTargetDynamicShape, fmt::format("op {}", op), site, [&] {
    return TargetRefusal{
        fmt::format("data decides the size of `{}` and {} needs static shapes", NameAt(site),
                    report_.label()),
        "use a mask or a fixed size in place of the op that makes it, or run that part elsewhere"};
  });
}

void ValueLimits::RefuseInputDim(TargetSite site, const InputDim& dim) {
  report_.Refuse(checks::kTargetDynamicShape, fmt::format("dim {}", dim.name), site, [&] {
    const std::string subject =
        dim.declared_name.empty()
            ? fmt::format("dim {} of `{}`", dim.axis, model_.values[dim.input].name)
            : fmt::format("`{}`", dim.declared_name);
    const BoundDim* range = FindBoundDim(spec_, dim);
    if (range != nullptr && !range->second.ranged()) range = nullptr;
    const std::int64_t least = std::max<std::int64_t>(Bounds(Simplify(dim.dim)).min.value_or(1), 1);
    return TargetRefusal{fmt::format("{} is not known at compile time and {} needs static shapes",
                                     subject, report_.label()),
                         fmt::format("bind it with --dim to one size{}, as in `--dim {}={}`",
                                     range == nullptr ? "" : ", not a range", dim.name,
                                     range == nullptr ? least : range->second.max)};
  });
}

}  // namespace bbc::core
