#pragma once

#include <string_view>

namespace bbc::core {

// The function by which ONNX defines a version of an op, in ONNX text. It is the one with the
// oldest imports. Empty if there is none, or if the body depends on the node.
std::string_view FunctionBodyOf(std::string_view domain, std::string_view name, int version);

}  // namespace bbc::core
