// The part of RuleContext that reads attributes.

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "solve/engine/frame.h"
#include "solve/rule.h"
#include "solve/schema_check.h"

namespace bbc::core {

const Attribute* RuleContext::FindAttribute(std::string_view name) const {
  const Attribute* written = core::FindAttribute(node_.attributes, name);
  if (written == nullptr || written->reference.empty()) return written;
  for (const auto& [bound_name, value] : frame_.attributes) {
    if (bound_name == written->reference) return value;
  }
  return nullptr;
}

const Attribute* RuleContext::FindAttribute(std::string_view name, AttributeKind kind) const {
  const Attribute* attribute = FindAttribute(name);
  if (attribute != nullptr) RequireAttributeKind(*attribute, kind);
  return attribute;
}

std::optional<std::int64_t> RuleContext::Int(std::string_view name) const {
  const Attribute* attribute = FindAttribute(name, AttributeKind::kInt);
  if (attribute == nullptr) return std::nullopt;
  return attribute->ints[0];
}

std::int64_t RuleContext::Int(std::string_view name, std::int64_t fallback) const {
  return Int(name).value_or(fallback);
}

std::int64_t RuleContext::RequiredInt(std::string_view name) const {
  if (const std::optional<std::int64_t> value = Int(name)) return *value;
  Fail(checks::kMissingAttribute, fmt::format("{} needs the attribute `{}`", op_.name, name),
       fmt::format("set `{}` to an int", name));
}

float RuleContext::Float(std::string_view name, float fallback) const {
  const Attribute* attribute = FindAttribute(name, AttributeKind::kFloat);
  if (attribute == nullptr) return fallback;
  return attribute->floats[0];
}

std::string_view RuleContext::String(std::string_view name, std::string_view fallback) const {
  const Attribute* attribute = FindAttribute(name, AttributeKind::kString);
  if (attribute == nullptr) return fallback;
  return attribute->strings[0];
}

std::optional<std::span<const std::int64_t>> RuleContext::IntList(std::string_view name) const {
  const Attribute* attribute = FindAttribute(name, AttributeKind::kInts);
  return attribute == nullptr ? std::nullopt : std::optional(attribute->ints);
}

std::optional<std::span<const float>> RuleContext::FloatList(std::string_view name) const {
  const Attribute* attribute = FindAttribute(name, AttributeKind::kFloats);
  return attribute == nullptr ? std::nullopt : std::optional(attribute->floats);
}

}  // namespace bbc::core
