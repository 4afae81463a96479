#include "bbc/version.h"

#include "artifact/record.h"
#include "ops/catalogue.h"

namespace bbc {

Versions GetVersions() {
  return {.bbc = BBC_VERSION,
          .onnx = core::OnnxVersion(),
          .newest_opset = core::NewestOpset().value_or(0),
          .artifact_format = core::kArtifactFormat};
}

}  // namespace bbc
