#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "bbc/bindings.h"
#include "check/runtime/refusal.h"

namespace bbc::core {

// The newest IR version and opsets that a target loads.
struct VersionLimits {
  std::string label;  // "ONNX Runtime 1.20", or "this target".
  std::optional<std::int64_t> ir_version;
  std::function<std::optional<int>(std::string_view domain)> opset;
  std::optional<Release> release;  // If another release may be advised.
};
VersionLimits LimitsOf(Release release);
VersionLimits LimitsOf(const Target& target, std::string label);

void FindIrRefusal(const Model& model, const VersionLimits& limits, RefusalSink refuse);
void FindImportRefusal(const Model& model, OpsetImport import, const VersionLimits& limits,
                       RefusalSink refuse);

// Whether no node, in any function either, is of the domain.
bool IsUnused(const Model& model, OpsetImport import);
// "opset 21", or "opset 5 of `ai.onnx.ml`".
std::string NameImport(OpsetImport import);

}  // namespace bbc::core
