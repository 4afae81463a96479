#include "bbc/version.h"

#include "onnx/artifact_record.h"
#include "onnx/linked_onnx.h"

namespace bbc {

Versions GetVersions() {
  return {.bbc = BBC_VERSION,
          .onnx = core::LinkedOnnxVersion(),
          .newest_opset = core::NewestDefaultOpset(),
          .artifact_format = core::kArtifactFormat};
}

}  // namespace bbc
