#pragma once

#include <string>

#include "dims/dim.h"
#include "ir/model.h"
#include "types/shape.h"

namespace bbc::core {

// Whether the op pairs its operands' elements by ONNX's broadcasting.
bool PairsByBroadcasting(const Op& op);

// Such an operand counts as a scalar, whatever its rank.
bool HasOneElement(const Shape& shape);

// Whether two operands that are not known to be scalars differ in shape, at some input size.
Truth NeedsBroadcast(const Shape& a, const Shape& b);

// "4x1", or "batch x 4".
std::string ShapeAsProduct(const Shape& shape);

}  // namespace bbc::core
