#include "check/inputs.h"

#include <string>

#include "diag/checks/bindings.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// A model of a later IR version may declare element types that bbc reads as none.
constexpr int kIrVersionOfLastElementType = 13;

bool HasDeclaredType(const Value& input) {
  const DeclaredType* declared = input.declared;
  return input.tensor ||
         (declared != nullptr && (declared->element != ElementType::kUndefined ||
                                  declared->opaque || !declared->denotation.empty()));
}

bool DefaultFits(const Tensor& tensor, const SolvedValue& input) {
  const ElementType element = ElementOf(input.type);
  if (element != ElementType::kUndefined && element != tensor.element) return false;
  const Shape& shape = input.fact->shape;
  if (shape.ranked() && shape.rank() != std::ssize(tensor.dims)) return false;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis].constant().value_or(tensor.dims[axis]) != tensor.dims[axis]) return false;
  }
  return true;
}

}  // namespace

void CheckInputsAreTyped(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  if (!model.main || model.ir_version > kIrVersionOfLastElementType) return;
  const bool may_stay_open = compilation.permissive || findings.has_errors();
  for (const ValueId input : model.GraphOf(model.main).inputs) {
    const Value& value = model.values[input];
    if (value.kind != ValueKind::kInput || HasDeclaredType(value)) continue;
    const auto given = compilation.spec.inputs.find(std::string(value.name));
    const bool bound = !compilation.slots.used.empty() ||
                       (given != compilation.spec.inputs.end() && !given->second.type.empty());
    const bool open = compilation.lattice[compilation.solution.values[input].type].abstract;
    if (bound && (!open || may_stay_open)) continue;
    findings.Report(
        checks::kUntypedInput,
        {.message = fmt::format("the input `{}` has no element type", value.name),
         .place = PlaceOf(model, input),
         .help = "declare it in the model, or give its type under `inputs` in spec.json"});
  }
}

void CheckDefaults(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  if (!model.main) return;
  for (const ValueId input : model.GraphOf(model.main).inputs) {
    const Value& value = model.values[input];
    if (!value.tensor) continue;
    const Tensor& tensor = model.tensors[value.tensor];
    if (tensor.element == ElementType::kUndefined ||
        DefaultFits(tensor, compilation.solution.values[input]))
      continue;
    findings.ReportOnce(checks::kInputConflict, "default", [&] {
      return Diagnostic{
          .message = fmt::format(
              "the input `{}` is {}, but the initializer that is its default is {}{}", value.name,
              DescribeValue(compilation.lattice, compilation.solution, input),
              NameOf(tensor.element), Shape::Of(tensor.dims)),
          .place = PlaceOf(model, input),
          .help = "declare and bind the input so that its default fits, or remove the initializer"};
    });
  }
}

}  // namespace bbc::core
