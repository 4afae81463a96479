#pragma once

#include <optional>
#include <string>

#include "ir/model.h"

// Copies of constants, laid out as ONNX's raw data. Nothing for strings.
namespace bbc::core {

// Nothing also for a sparse tensor, and if the model's files have changed.
std::optional<std::string> CopyOfRawData(const Model& model, const Tensor& tensor);
// Of an attribute that lists numbers.
std::optional<std::string> CopyOfRawData(const Attribute& list);

}  // namespace bbc::core
