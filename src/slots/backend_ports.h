#pragma once

#include "ir/model.h"
#include "solve/rule.h"

// Which ports of a Backend node hold the backend's own tensors. A value is "logical" if an op or a
// declaration gives it another element type: the result of a Cast or a comparison, an index.
namespace bbc::core {

// What ONNX says of a port; null if it says nothing.
const PortSchema* SchemaAt(const Op& op, Port port);

// Whether a port takes only conditions, indices or another fixed type, whatever the backend stores.
bool HasLogicalType(const PortSchema& port);

// Ports of one group have one type, which is the storage type unless an operand in the group is
// logical. Groups are numbered below kMaxPortGroups.
inline constexpr int kNoPortGroup = -1;
inline constexpr int kMaxPortGroups = 64;
int PortGroupOf(const Model& model, NodeId node, Port port);

// Zeros and Ones, which only recordings have.
bool IsFill(const Model& model, const Op& op);

// The tensor of a Constant that takes its type from its backend or its readers; else none. In an
// ordinary graph only floats do: integers are shapes, axes and indices there.
TensorId AbstractConstantOf(const Model& model, NodeId node);

}  // namespace bbc::core
