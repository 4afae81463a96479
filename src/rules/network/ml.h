#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "solve/rule.h"

// What the ops of ai.onnx.ml share.
namespace bbc::core {

inline constexpr std::string_view kMlDomain = "ai.onnx.ml";

// Labels, keys or values that an attribute lists.
struct LabelList {
  ElementType type = ElementType::kUndefined;
  std::int64_t count = 0;
};
// Reads the one of these attributes, each for another type, that the node fills.
LabelList ReadLabels(const RuleContext& context, std::initializer_list<std::string_view> names);

// The first input as [samples, features]: a vector is one sample.
Shape FeatureMatrix(const RuleContext& context);

// `lists` reads as "the keys and the values".
void RequireSameLength(std::string_view lists, std::int64_t a, std::int64_t b);

}  // namespace bbc::core
