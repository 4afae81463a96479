#include "onnx/loader/graph_ports.h"

#include <array>
#include <ranges>
#include <string_view>

#include "base/checked.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

// Before this, every weight had to be listed as an input too.
constexpr int kFirstIrWithDefaults = 4;

ValueInfo DecodePort(const GraphOutline& outline, std::string_view port) {
  return outline.is_function ? ValueInfo{.name = port} : DecodeValueInfo(port);
}

}  // namespace

void GraphPorts::ReadInputsAndWeights(TensorReader& tensors) {
  for (const std::string_view port : outline_.inputs) {
    const ValueInfo info = DecodePort(outline_, port);
    const Value value{.name = info.name, .kind = ValueKind::kInput};
    const ValueId input = info.name.empty() ? scope_.AddUnbound(value) : scope_.Define(value);
    model_.values[input].declared = types_.Intern(info.type, input);
    graph().inputs.push_back(input);
  }
  const TensorUse use{.site = graph().owner ? FaultSite(graph().owner) : FaultSite(graph().body)};
  for (const std::string_view weight : outline_.weights) {
    AddWeight(tensors.ReadDense(loading_.source.loans.Resolve(weight), use));
  }
  for (const std::string_view weight : outline_.sparse_weights) {
    AddWeight(tensors.ReadSparse(weight, use));
  }
  std::erase_if(graph().inputs,
                [&](ValueId id) { return model_.values[id].kind != ValueKind::kInput; });
  std::erase_if(graph().weights,
                [&](ValueId id) { return model_.values[id].kind != ValueKind::kWeight; });
  if (graph().body != model_.main || graph().owner) return;
  for (const ValueId input : graph().inputs) CheckModelInput(input);
}

void GraphPorts::AddWeight(const CheckedTensor& tensor) {
  const std::string_view name = model_.tensors[tensor.id].name;
  ValueId id = scope_.FindLocal(name);
  if (!id) {
    id = scope_.Define({.name = name, .kind = ValueKind::kWeight});
    graph().weights.push_back(id);
  }
  Value& value = model_.values[id];
  if (value.tensor) {
    loading_.faults.Add(checks::kDuplicateWeight, id, name, [&] {
      return FaultText{fmt::format("two weights are named `{}`, and only the last is used", name),
                       "remove the first, or give it a name of its own"};
    });
  }
  if (value.kind == ValueKind::kInput && model_.ir_version < kFirstIrWithDefaults) {
    value.kind = ValueKind::kWeight;
    graph().weights.push_back(id);
  }
  value.tensor = tensor.valid ? tensor.id : TensorId();
  if (!tensor.valid && value.kind == ValueKind::kWeight) value.kind = ValueKind::kBroken;
}

void GraphPorts::CheckModelInput(ValueId input) {
  Value& value = model_.values[input];
  if (value.declared == nullptr || !value.declared->shape) return;
  Ints sizes;
  for (const DeclaredDim& dim : *value.declared->shape) {
    if (dim.size && *dim.size >= 0) sizes.push_back(*dim.size);
  }
  if (CheckedProduct(sizes)) return;
  loading_.faults.Add(checks::kLimitExceeded, input, value.name, [&] {
    return FaultText{fmt::format("the input `{}` has the sizes {}, whose element count overflows "
                                 "64 bits",
                                 value.name, sizes),
                     "for a size that varies, give the dim a name in place of a huge number"};
  });
  DeclaredType unshaped = *value.declared;
  unshaped.shape.reset();
  value.declared = loading_.source.Keep(std::array{unshaped}).data();
}

void GraphPorts::ReadOutputsAndDeclarations() {
  const auto declare = [&](ValueId id, std::string_view type) {
    const DeclaredType* declared = types_.Intern(type, id);
    if (model_.values[id].declared == nullptr) model_.values[id].declared = declared;
  };
  for (const std::string_view port : outline_.outputs) {
    const ValueInfo info = DecodePort(outline_, port);
    const ValueId output = scope_.ReadOutput(info.name);
    declare(output, info.type);
    graph().outputs.push_back(output);
  }
  // Of two entries for one name, the last counts. They tend to be in the order of the values.
  ValueId guess;
  for (const std::string_view entry : std::views::reverse(outline_.value_infos)) {
    const ValueInfo info = DecodeValueInfo(entry);
    if (const ValueId id = scope_.FindLocal(info.name, guess)) {
      declare(id, info.type);
      guess = ValueId(id.index() - 1);
    }
  }
  for (const std::string_view annotation : outline_.quantizations) ReadQuantization(annotation);
}

void GraphPorts::ReadQuantization(std::string_view annotation) {
  for (FieldReader field(annotation); field.Next();) {
    if (field.tag() != tags::kQuantizationParameter) continue;
    if (const ValueId id = scope_.FindLocal(FindField(field.bytes(), tags::kEntryValue))) {
      graph().quantization_parameters.push_back(id);
    }
  }
}

}  // namespace bbc::core
