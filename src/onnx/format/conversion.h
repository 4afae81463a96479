#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "ir/model.h"

// Gives a tensor another element type. Floats may round; nothing may overflow, and an integer type
// must hold each number exactly. `folder` is where external data is.
namespace bbc::core {

// What stands in the way, such as "300".
std::optional<std::string> FindMisfit(const Tensor& tensor, ElementType type,
                                      const std::filesystem::path& folder);

// The TensorProto of a tensor that has no misfit.
std::string ConvertTensor(const Tensor& tensor, ElementType type,
                          const std::filesystem::path& folder);

}  // namespace bbc::core
