#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "onnx/format/weight_files.h"

namespace bbc::core {

// What keeps a SparseTensorProto's values from being placed in a tensor of `dims`, worded to follow
// its name. Its two tensors are sound in themselves.
std::optional<std::string> FindSparseFault(std::string_view encoded,
                                           std::span<const std::int64_t> dims,
                                           const WeightFiles& files);

}  // namespace bbc::core
