#include "slots/backend_rule.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "slots/backend_ports.h"
#include "slots/dialect.h"
#include "slots/method.h"
#include "solve/unknown_op.h"

namespace bbc::core {
namespace {

// What a recording gives as an attribute, where ONNX has the input at `input`.
struct RecordedOperand {
  std::string_view op;
  std::string_view attribute;
  int input;
};
constexpr std::array<RecordedOperand, 6> kRecordedOperands = {{{"Reshape", "dims", 1},
                                                               {"Slice", "starts", 1},
                                                               {"Slice", "ends", 2},
                                                               {"Unsqueeze", "axes", 1},
                                                               {"Zeros", "dims", 0},
                                                               {"Ones", "dims", 0}}};

void ForEachNodePort(const RuleContext& context, absl::FunctionRef<void(Port)> visit) {
  for (int i = 0; i < context.input_count(); ++i) {
    if (context.Has(In(i))) visit(In(i));
  }
  for (int i = 0; i < context.output_count(); ++i) {
    if (context.Has(Out(i))) visit(Out(i));
  }
}

void CheckRecordedForm(const RuleContext& context) {
  const Op& op = context.op();
  const int operands = op.name == "Dot" ? 2 : 0;
  int min_inputs = op.schema == nullptr ? operands : op.schema->min_inputs;
  for (const RecordedOperand& operand : kRecordedOperands) {
    if (operand.op != op.name || context.Has(In(operand.input))) continue;
    min_inputs = std::min(min_inputs, operand.input);
    if (context.IntList(operand.attribute)) continue;
    RuleContext::Fail(checks::kMissingAttribute,
                      fmt::format("{} needs the attribute `{}`", op.name, operand.attribute),
                      "set it, or record the program again");
  }
  if (op.name == "Loop") min_inputs = 0;  // Its first two inputs may be omitted.
  RequireInputCount(context, min_inputs, op.schema == nullptr ? operands : op.schema->max_inputs);
  RequireOutputCount(context, 1, op.schema == nullptr ? 1 : op.schema->max_outputs);
}

void ApplyCastTarget(RuleContext& context) {
  const std::int64_t code = context.RequiredInt("to");
  const std::optional<ElementType> target = ElementTypeFromCode(code);
  if (!target) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`to` is {}, which is no ONNX element type", code),
                      "set it to a TensorProto.DataType, such as 1 for float");
  }
  context.Narrow(Out(0), *target);
}

// A recording's ops have ONNX's element types, and neither its operands nor any shapes.
void ApplyElementTypes(RuleContext& context, const TypeSet& custom_types) {
  CheckRecordedForm(context);
  std::array<std::optional<Port>, kMaxPortGroups> first_of_group;
  ForEachNodePort(context, [&](Port port) {
    if (const PortSchema* schema = SchemaAt(context.op(), port)) {
      context.Narrow(port, HasLogicalType(*schema) ? schema->types : schema->types | custom_types);
    }
    if (port.output) context.SetOutput(port.index, Fact());
    const int group = PortGroupOf(context.model(), context.node_id(), port);
    if (group == kNoPortGroup) return;
    std::optional<Port>& first = first_of_group.at(group);
    if (first) context.Equate(*first, port);
    if (!first) first = port;
  });
  if (context.op().name == "Cast") ApplyCastTarget(context);
}

bool HasFilledSubgraph(const RuleContext& context) {
  return std::ranges::any_of(context.node().attributes, [&](const Attribute& attribute) {
    return attribute.graph && !context.model().graphs[attribute.graph].outputs.empty();
  });
}

// Whether ONNX's rule for the op, or the user's, fits the node as it stands.
bool HasStockForm(const RuleContext& context) {
  return !dialect::IsRecording(context.model()) ||
         !IsRecordedBackendOp(context.model(), context.op()) || context.op().name == "Constant" ||
         HasFilledSubgraph(context);
}

void TypeAbstractConstant(RuleContext& context, TensorId id, const BackendRule& rule) {
  RequireInputCount(context, 0, 0);
  RequireOutputCount(context, 1, 1);
  const Lattice& lattice = context.lattice();
  const Tensor& tensor = context.model().tensors[id];
  const TypeVar storage = context.SharedType(rule.storage_port);
  const TypeId stored = context.Types(storage).only();
  context.Narrow(Out(0), lattice.Leaves(lattice.Find("tensor")) | rule.custom_types);
  context.DefaultTo(Out(0), storage);
  // For readers that cannot take the storage type, such as Gather's indices.
  if (stored) context.DefaultTo(Out(0), TensorType(tensor.element));

  Fact fact;
  if (!dialect::IsRecording(context.model())) {
    fact.shape = Shape::Of(tensor.dims);
    // Elements that conversion may round must not decide a shape.
    if (stored == TensorType(tensor.element) || stored == TensorType(ElementType::kF64)) {
      fact.stored = id;
    }
  }
  context.SetOutput(0, std::move(fact));
}

// Operands are tied before the op's rule runs, so that a conflict is blamed on the operand.
void TieOperandsToStorage(RuleContext& context, const BackendRule& rule) {
  const auto group_of = [&](int input) {
    return PortGroupOf(context.model(), context.node_id(), In(input));
  };
  std::bitset<kMaxPortGroups> logical;
  for (int i = 0; i < context.input_count(); ++i) {
    const ValueId value = context.ValueAt(In(i));
    if (value && (*rule.sources)[value].logical && group_of(i) != kNoPortGroup) {
      logical.set(group_of(i));
    }
  }
  for (int i = 0; i < context.input_count(); ++i) {
    const ValueId value = context.ValueAt(In(i));
    if (!value) continue;
    const int maker = (*rule.sources)[value].maker;
    const bool from_other_slot = maker >= 0 && maker != rule.binding;
    if (from_other_slot || (group_of(i) != kNoPortGroup && !logical.test(group_of(i)))) {
      context.Equate(In(i), context.SharedType(rule.storage_port));
    }
  }
}

void DefaultPortsToStorage(RuleContext& context, TypeVar storage) {
  ForEachNodePort(context, [&](Port port) {
    const PortSchema* schema = SchemaAt(context.op(), port);
    if (context.Types(port).only()) return;
    if (schema != nullptr && HasLogicalType(*schema)) {
      context.DefaultTo(port, TensorType(ElementType::kI64));
    } else {
      context.DefaultTo(port, storage);
    }
  });
}

}  // namespace

void BackendRule::operator()(RuleContext& context, const Rule& op_rule) const {
  if (const TensorId constant = AbstractConstantOf(context.model(), context.node_id())) {
    TypeAbstractConstant(context, constant, *this);
    return;
  }
  const TypeVar storage = context.SharedType(storage_port);
  TieOperandsToStorage(context, *this);
  const auto recorded_rule = [&](RuleContext& c) { ApplyElementTypes(c, custom_types); };
  if (!HasStockForm(context) && !(widened && context.Trial(recorded_rule))) {
    recorded_rule(context);
  } else if (op_rule) {
    op_rule(context);
  } else {
    SolveUnknownOp(context);
  }
  if (IsFill(context.model(), context.op())) context.Equate(Out(0), storage);
  DefaultPortsToStorage(context, storage);
}

bool IsRecordedBackendOp(const Model& model, const Op& op) {
  return op.domain.empty() && (op.standard() || op.name == "Dot" || IsFill(model, op));
}

}  // namespace bbc::core
