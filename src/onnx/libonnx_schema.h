#pragma once

#include "ir/model.h"
#include "onnx/defs/schema.h"

namespace bbc::core {

// libonnx's own form of `op.schema`, or null.
const onnx::OpSchema* LibonnxSchemaOf(const Op& op);

}  // namespace bbc::core
