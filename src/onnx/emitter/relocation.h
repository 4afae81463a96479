#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "onnx/emitter/rope.h"

namespace bbc::core {

// Where an external tensor's data is.
struct DataRange {
  std::string location;
  std::uint64_t offset = 0;
  // Only a tensor of an element type that bbc does not know can lack it: it has the file's rest.
  std::optional<std::uint64_t> length;
};

using Relocate = absl::FunctionRef<std::optional<DataRange>(const DataRange&)>;

// Asks `relocate` about each external tensor of an encoded model, wherever it stands, in the order
// of the bytes. One that gets a new range loses its other entries, such as the old file's checksum.
// The result borrows from `model`.
Rope RelocateTensors(const Rope& model, Relocate relocate);

}  // namespace bbc::core
