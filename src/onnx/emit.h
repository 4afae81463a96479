#pragma once

#include <optional>
#include <string>

#include "diag/findings.h"
#include "ir/model.h"
#include "ir/plan.h"
#include "onnx/emitter/rope.h"

namespace bbc::core {

struct Emission {
  const Model& model;
  const Plan& plan;
};

// Reports an artifact that no reader would accept.
bool FitsProtobuf(const Rope& artifact, const Model& model, Findings& findings);

// External weights keep their locations, and are not copied.
std::optional<std::string> EmitBytes(const Emission& emission, Findings& findings);

}  // namespace bbc::core
