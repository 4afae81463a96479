#include "onnx/function_model.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "onnx/defs/parser.h"

namespace bbc::core {
namespace {

// In its own domain the call would be the op again.
constexpr const char* kCalledDomain = "body";

void DeclareOperand(const CallOperand& operand, const std::string& name, onnx::GraphProto& graph) {
  onnx::ValueInfoProto input;
  input.set_name(name);
  onnx::TypeProto::Tensor& type = *input.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(operand.element));
  if (operand.dims) type.mutable_shape();
  for (const std::string& text : operand.dims.value_or(std::vector<std::string>())) {
    auto& dim = *type.mutable_shape()->add_dim();
    std::int64_t size = 0;
    absl::SimpleAtoi(text, &size) ? dim.set_dim_value(size) : dim.set_dim_param(text);
  }
  if (!operand.integers) {
    *graph.add_input() = std::move(input);
    return;
  }
  onnx::TensorProto& constant = *graph.add_initializer();
  constant.set_name(name);
  constant.set_data_type(type.elem_type());
  for (const auto& dim : type.shape().dim()) constant.add_dims(dim.dim_value());
  constant.mutable_int64_data()->Add(operand.integers->begin(), operand.integers->end());
}

}  // namespace

std::optional<std::string> ModelThatCalls(std::string_view function, const FunctionCall& call) {
  onnx::ModelProto model;
  onnx::FunctionProto& body = *model.add_functions();
  if (!onnx::OnnxParser::Parse(body, std::string(function).c_str()).IsOK()) return std::nullopt;
  body.set_domain(kCalledDomain);
  model.set_ir_version(onnx::IR_VERSION);
  onnx::OperatorSetIdProto& import = *model.add_opset_import();
  import.set_domain(kCalledDomain);
  import.set_version(1);

  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::NodeProto& node = *graph.add_node();
  node.set_domain(kCalledDomain);
  node.set_op_type(body.name());
  for (const CallOperand& operand : call.operands) {
    const bool present = operand.element != ElementType::kUndefined;
    const std::string name = present ? absl::StrCat("x", node.input_size()) : "";
    node.add_input(name);
    if (present) DeclareOperand(operand, name, graph);
  }
  for (const auto& [name, value] : call.attributes) {
    onnx::AttributeProto& attribute = *node.add_attribute();
    if (!attribute.ParseFromString(value->encoded)) return std::nullopt;
    attribute.set_name(name);
  }
  for (int i = 0; i < call.results; ++i) {
    node.add_output(absl::StrCat("y", i));
    graph.add_output()->set_name(node.output(i));
  }
  return model.SerializeAsString();
}

}  // namespace bbc::core
