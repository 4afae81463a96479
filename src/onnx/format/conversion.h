#pragma once

#include <optional>
#include <string>

#include "ir/model.h"
#include "onnx/format/weight_files.h"

// Gives a tensor another element type. Floats may round; nothing may overflow, and an integer type
// must hold each number exactly.
namespace bbc::core {

// What stands in the way, such as "300".
std::optional<std::string> FindMisfit(const Tensor& tensor, ElementType type,
                                      const WeightFiles& files);

// The TensorProto of a tensor that has no misfit.
std::string ConvertTensor(const Tensor& tensor, ElementType type, const WeightFiles& files);

}  // namespace bbc::core
