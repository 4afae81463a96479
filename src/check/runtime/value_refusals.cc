// Inputs, stored tensors and functions that ONNX allows, and a release does not read.
// tests/check/test_runtime.py confirms each in every release.

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "check/runtime/refusal.h"
#include "diag/checks/targets.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr Release kLastToReadPlusSign{20};
constexpr Release kFirstToRefuseRepeatedFunctions{31};

std::optional<TargetRefusal> ExternalFault(const MetadataEntry& entry, Release release) {
  if (entry.key == "offset" || entry.key == "length") {
    const bool plus = entry.value.starts_with('+') && release <= kLastToReadPlusSign;
    const std::string_view digits = entry.value.substr(plus ? 1 : 0);
    if (!digits.empty() && std::ranges::all_of(digits, absl::ascii_isdigit)) return std::nullopt;
    return TargetRefusal{fmt::format("the external {} `{}`", entry.key, entry.value),
                         "write it in digits alone, or leave it out"};
  }
  // The release writes the last kind itself, for weights that it has packed.
  if (entry.key == "location" || entry.key == "checksum" || entry.key.starts_with("prepacked")) {
    return std::nullopt;
  }
  return TargetRefusal{fmt::format("the external data key `{}`", entry.key),
                       "keep only `location`, `offset`, `length` and `checksum`"};
}

std::optional<TargetRefusal> StorageFault(const Tensor& tensor, Release release) {
  for (const MetadataEntry& entry : tensor.external_entries) {
    if (auto fault = ExternalFault(entry, release)) return fault;
  }
  if (!tensor.empty_raw_data) return std::nullopt;
  return TargetRefusal{"an empty `raw_data` beside typed data", "clear the field `raw_data`"};
}

// A release makes a weight of each Constant.
TensorId TensorOf(const Model& model, ValueId value) {
  const NodeId producer = model.values[value].producer;
  if (!producer || !model.OpOf(producer).Is(OpProperty::kConstant)) {
    return model.values[value].tensor;
  }
  const Attribute* attribute = FindAttribute(model.nodes[producer].attributes, "value");
  return attribute != nullptr ? attribute->tensor : TensorId();
}

void FindRepeatedFunctions(const Model& model, Release release, RefusalSink refuse) {
  if (release < kFirstToRefuseRepeatedFunctions) return;
  absl::flat_hash_set<std::tuple<std::string_view, std::string_view, std::string_view>> seen;
  for (const Body& body : model.bodies) {
    if (seen.emplace(body.domain, body.name, body.overload).second) continue;
    const std::string reason = fmt::format("two functions named `{}`", body.name);
    refuse({checks::kTargetRefuses, reason, {}, [&] {
              return TargetRefusal{fmt::format("{} cannot load {}", RuntimeName(release), reason),
                                   "remove all but the last"};
            }});
  }
}

}  // namespace

void FindValueRefusals(const RuntimeSubject& subject, Release release, RefusalSink refuse) {
  const Model& model = subject.compilation.model;
  FindRepeatedFunctions(model, release, refuse);
  const auto refuse_value = [&](ValueId value, const TargetRefusal& fault) {
    refuse({checks::kTargetRefuses, fault.message, {.value = value}, [&] {
              return TargetRefusal{
                  fmt::format("{} cannot load `{}`, which has {}", RuntimeName(release),
                              model.values[value].name, fault.message),
                  fault.help};
            }});
  };
  for (const ValueId input : model.GraphOf(model.main).inputs) {
    const DeclaredType* type = model.values[input].declared;
    if (type == nullptr) continue;
    if (type->element != ElementType::kC64 && type->element != ElementType::kC128) continue;
    refuse_value(input, {"complex elements", "pass the real and imaginary parts as floats"});
  }
  const auto is_at_fault = [&](const Tensor& tensor) {
    return StorageFault(tensor, release).has_value();
  };
  if (std::ranges::none_of(model.tensors, is_at_fault)) return;
  for (const ValueId value : model.bodies[model.main].values) {
    const TensorId tensor = TensorOf(model, value);
    const auto fault = tensor ? StorageFault(model.tensors[tensor], release) : std::nullopt;
    // It drops a weight that nothing reads, without a look at its data.
    if (fault && subject.optimiser.IsRead(value)) refuse_value(value, *fault);
  }
}

}  // namespace bbc::core
