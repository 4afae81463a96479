#include "onnx/linked_onnx.h"

#include <cstddef>
#include <limits>

#include "onnx/common/version.h"
#include "onnx/defs/schema.h"
#include "onnx/onnx_pb.h"

namespace bbc::core {

std::string_view LinkedOnnxVersion() { return onnx::LAST_RELEASE_VERSION; }

int NewestDefaultOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
}

std::optional<std::string> SerializeModelProto(const onnx::ModelProto& model) {
  // Checked here, because protobuf would print the error.
  if (model.ByteSizeLong() > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    return std::nullopt;
  }
  return model.SerializeAsString();
}

}  // namespace bbc::core
