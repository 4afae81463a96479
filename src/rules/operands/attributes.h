#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "solve/rule.h"

// Reading attributes and checking their values.
namespace bbc::core {

// The largest stride, kernel size, head count or the like that an attribute may hold.
inline constexpr std::int64_t kMaxLayerAttribute = std::numeric_limits<std::int32_t>::max();

// Fails unless `value`, which the attribute `name` holds, is in least..most.
void CheckAttributeRange(std::string_view name, std::int64_t value, std::int64_t least,
                         std::int64_t most = kMaxLayerAttribute);
// An attribute that counts something, so is at least 1. Without a fallback it is required.
std::int64_t CountAttribute(const RuleContext& context, std::string_view name,
                            std::optional<std::int64_t> fallback = std::nullopt);
// The same for an attribute whose absence, or 0, means that it is not used.
std::optional<std::int64_t> OptionalCount(const RuleContext& context, std::string_view name);

// An attribute that must be one of `choices`; the first is its default.
std::string_view Choice(const RuleContext& context, std::string_view name,
                        std::initializer_list<std::string_view> choices);
std::int64_t IntChoice(const RuleContext& context, std::string_view name,
                       std::initializer_list<std::int64_t> choices);
// An attribute that must be 0 or 1, and is 0 by default.
bool StrictFlag(const RuleContext& context, std::string_view name);
// A flag that is 0 by default, or nothing if it is neither 0 nor 1: ONNX then takes it as set, and
// ONNX Runtime as clear.
std::optional<bool> AgreedFlag(RuleContext& context, std::string_view name);
// An attribute that holds an ONNX element type, such as Cast's `to`.
std::optional<ElementType> ElementTypeAttribute(const RuleContext& context, std::string_view name);

// A list of integers; empty if the node lacks it.
std::span<const std::int64_t> IntsOrNone(const RuleContext& context, std::string_view name);
// The length of a list attribute of any kind; 0 if the node lacks it.
std::int64_t ListLength(const RuleContext& context, std::string_view name);
// Fails unless a list has as many items as it should. `what` names the list.
void RequireLength(std::string_view what, std::size_t length, std::size_t expected,
                   std::string_view help);

}  // namespace bbc::core
