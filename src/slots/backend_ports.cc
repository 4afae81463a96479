#include "slots/backend_ports.h"

#include <algorithm>

#include "slots/dialect.h"
#include "solve/schema_check.h"

namespace bbc::core {

const PortSchema* SchemaAt(const Op& op, Port port) {
  return op.standard() ? SchemaOfPort(*op.schema, port) : nullptr;
}

bool HasLogicalType(const PortSchema& port) {
  return port.types.only() || TypeSet({ElementType::kI32, ElementType::kI64}).Includes(port.types);
}

int PortGroupOf(const Model& model, NodeId node, Port port) {
  const Op& op = model.OpOf(node);
  if (!op.standard()) {
    return dialect::IsRecording(model) && op.domain.empty() && op.name == "Dot" ? 0 : kNoPortGroup;
  }
  const PortSchema* schema = SchemaAt(op, port);
  if (schema == nullptr || HasLogicalType(*schema)) return kNoPortGroup;
  // The subgraphs of If, Loop and Scan decide what their operands are.
  const auto is_graph = [](const AttributeSchema& a) { return a.kind == AttributeKind::kGraph; };
  if (std::ranges::any_of(op.schema->attributes, is_graph)) return kNoPortGroup;
  constexpr int kFirstUnshared = kMaxPortGroups / 2;
  if (schema->variable >= 0) {
    return schema->variable < kFirstUnshared ? schema->variable : kNoPortGroup;
  }
  const bool own_group = !port.output && !schema->variadic && port.index < kFirstUnshared;
  return own_group ? kFirstUnshared + port.index : kNoPortGroup;
}

bool IsFill(const Model& model, const Op& op) {
  return dialect::IsRecording(model) && op.domain.empty() &&
         (op.name == "Zeros" || op.name == "Ones");
}

TensorId AbstractConstantOf(const Model& model, NodeId node) {
  const Op& op = model.OpOf(node);
  if (!op.Is(OpProperty::kConstant)) return {};
  const Attribute* value = FindAttribute(model.nodes[node].attributes, "value");
  if (value == nullptr || !value->tensor) return {};
  const bool abstract =
      dialect::IsRecording(model) || IsFloat(model.tensors[value->tensor].element);
  return abstract ? value->tensor : TensorId();
}

}  // namespace bbc::core
