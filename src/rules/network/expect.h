#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "solve/rule.h"

// Checks on operands that play a fixed role in a layer. `role` reads as "the bias". An input that
// the node omits passes every check.
namespace bbc::core {

// The largest stride, kernel size, head count or the like that an attribute may hold.
inline constexpr std::int64_t kMaxLayerAttribute = std::numeric_limits<std::int32_t>::max();

// Fails unless `value`, which the attribute `name` holds, is in least..kMaxLayerAttribute.
void CheckAttributeRange(std::string_view name, std::int64_t value, std::int64_t least);
// An attribute that counts something, so is at least 1. Without a fallback it is required.
std::int64_t CountAttribute(const RuleContext& context, std::string_view name,
                            std::optional<std::int64_t> fallback = std::nullopt);
// The same for an attribute whose absence, or 0, means that it is not used.
std::optional<std::int64_t> OptionalCount(const RuleContext& context, std::string_view name);
// A list of integers; empty if the node lacks it.
std::span<const std::int64_t> IntsOrNone(const RuleContext& context, std::string_view name);
// The length of a list attribute of any kind; 0 if the node lacks it.
std::int64_t ListLength(const RuleContext& context, std::string_view name);

// Requires the input to have the shape `wanted`, in which an unknown dim stands for any size.
// Gives what is then known of it.
Shape ExpectShape(RuleContext& context, int input, const Shape& wanted, std::string_view role);
void ExpectElementCount(RuleContext& context, int input, Dim count, std::string_view role);
// A scalar or vector must hold one value, or one for each of `count`. Higher ranks pass.
void ExpectOneOrEach(RuleContext& context, int input, Dim count, std::string_view role);
// Requires one element, and gives it if it is a known integer.
Dim ExpectScalar(RuleContext& context, int input, std::string_view role);
// Requires one integer, or a vector of `count`, none below `least`, and gives them as sizes.
Dim ExpectSize(RuleContext& context, int input, Dim least, std::string_view role);
Dims ExpectSizes(RuleContext& context, int input, int count, Dim least, std::string_view role);
// Requires every element of an integer input to be in least..size-1.
void ExpectIndices(RuleContext& context, int input, Dim least, Dim size, std::string_view role);

// Requires that `size` splits evenly into `parts`, and gives the size of one. `what` reads as
// "the input channels" and `unit` as "groups".
Dim SplitEvenly(RuleContext& context, Dim size, Dim parts, std::string_view what,
                std::string_view unit);
// For a check that runtimes skip on an empty batch. It assumes a batch that is not empty, where it
// can, so that the requirement stays plain.
void RequireUnlessEmpty(RuleContext& context, Dim batch, Cond condition,
                        absl::FunctionRef<Failure()> explain);

}  // namespace bbc::core
