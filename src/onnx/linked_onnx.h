#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace onnx {
class ModelProto;
}

// What the public API needs of the libonnx that bbc is linked with.
namespace bbc::core {

std::string_view LinkedOnnxVersion();
int NewestDefaultOpset();

// Nothing if the model passes protobuf's 2 GiB.
std::optional<std::string> SerializeModelProto(const onnx::ModelProto& model);

}  // namespace bbc::core
