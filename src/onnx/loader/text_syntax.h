#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diag/findings.h"

namespace bbc::core {

// Turns ONNX text syntax into an encoded ModelProto, or reports why it cannot.
std::optional<std::string> EncodeModelText(std::string_view text, const std::string& file,
                                           Findings& findings);

}  // namespace bbc::core
