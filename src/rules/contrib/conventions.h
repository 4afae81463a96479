#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "solve/rule.h"

// What many of ONNX Runtime's kernels check, and their schemas cannot say.
namespace bbc::core {

// An optional port that `cause` makes necessary, or rules out. `role` reads as "the decay".
void RequireGiven(const RuleContext& context, Port port, std::string_view role,
                  std::string_view cause);
void RequireOmitted(const RuleContext& context, Port port, std::string_view role,
                    std::string_view cause);
void RequireGivenExactlyIf(const RuleContext& context, bool wanted, Port port,
                           std::string_view role, std::string_view cause);
// Both ports or neither. `pair` reads as "the cosine cache and the sine cache".
void RequireGivenTogether(const RuleContext& context, Port a, Port b, std::string_view pair);

// An integer attribute in least..most.
std::int64_t IntBetween(const RuleContext& context, std::string_view name, std::int64_t fallback,
                        std::int64_t least, std::int64_t most);
// Fails unless the attribute `name` is `valid`. `demand` reads as "be a power of two".
void RequireAttribute(bool valid, std::string_view name, std::string_view demand);
// How many steps a speculative decoder may take back, by the attribute `name`.
std::int64_t SpeculatedSteps(const RuleContext& context, std::string_view name);
// `state_update_capacity`, with its input that says how many steps each sequence keeps.
std::int64_t CapturedSteps(RuleContext& context, int counts, Dim batch);
// The attribute `block_size` of a quantised weight. Without a fallback it is required.
std::int64_t QuantizationBlock(const RuleContext& context,
                               std::optional<std::int64_t> fallback = std::nullopt);

// In each of `choices`, an unknown dim stands for any size.
void ExpectAnyShapeOf(RuleContext& context, int input, std::span<const Shape> choices,
                      std::string_view role);
void ExpectAnyShapeOf(RuleContext& context, int input, std::initializer_list<Shape> choices,
                      std::string_view role);
// Each of these inputs is a scalar, or a vector of one element.
void ExpectSingleValues(RuleContext& context, std::initializer_list<int> inputs,
                        std::string_view role);
// A bias that is added to attention scores. Only its batch and head axes broadcast.
void CheckScoreBias(RuleContext& context, int input, const Shape& scores);
// The scale and zero point at `scale` and the next input, for an op that takes only scalars.
void ExpectScalarQuantization(RuleContext& context, int scale);
// The number of sequences in a row of tokens, given the offsets at which they start and end.
Dim PackedSequences(RuleContext& context, int offsets, Dim tokens);

// The shape with its last `count` dims replaced. It has no rank if `shape` has none.
Shape WithTail(const Shape& shape, int count, const Dims& tail);

}  // namespace bbc::core
