#include "onnx/fallback.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.h"
#include "diag/checks/solve.h"
#include "onnx/defs/schema.h"
#include "onnx/defs/shape_inference.h"

namespace bbc::core {
namespace {

// libonnx multiplies sizes and attributes without checks.
constexpr std::int64_t kLargestSafeNumber = 1 << 20;

bool IsSafeAttribute(const Attribute& attribute) {
  const auto is_safe = [&](std::int64_t number) {
    const bool divides = attribute.name.ends_with("heads") || attribute.name == "blocksize" ||
                         attribute.name == "group" || attribute.name == "strides";
    const bool is_axis = attribute.name == "axis" || attribute.name == "axes";
    const std::int64_t least = is_axis ? -kMaxRank : (divides ? 1 : 0);
    return number >= least && number <= (is_axis ? kMaxRank : kLargestSafeNumber);
  };
  return !attribute.graph && std::ranges::all_of(attribute.ints, is_safe);
}

// Shows a node to libonnx, with static sizes only and no tensor data.
class LibonnxNode final : public onnx::InferenceContext {
 public:
  explicit LibonnxNode(RuleContext& context)
      : context_(context), outputs_(context.output_count()) {}

  // False if libonnx cannot be trusted with the node.
  bool Prepare() {
    for (int index = 0; index < context_.input_count(); ++index) {
      inputs_.emplace_back();
      if (context_.Has(In(index)) && !DescribeInput(index, inputs_.back())) return false;
    }
    return std::ranges::all_of(context_.node().attributes, [&](const Attribute& written) {
      const Attribute* attribute = context_.FindAttribute(written.name);
      return attribute == nullptr ||
             (IsSafeAttribute(*attribute) &&
              attributes_[std::string(written.name)].ParseFromString(attribute->encoded));
    });
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    const auto found = attributes_.find(name);
    return found == attributes_.end() ? nullptr : &found->second;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return hasInput(index) ? &inputs_[index] : nullptr;
  }
  bool hasInput(size_t index) const override {
    return index < inputs_.size() && context_.Has(In(static_cast<int>(index)));
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  const onnx::TensorProto* getInputData(size_t /*index*/) const override { return nullptr; }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override {
    return nullptr;
  }
  const onnx::TensorShapeProto* getSymbolicInput(size_t /*index*/) const override {
    return nullptr;
  }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override {
    return nullptr;
  }

 private:
  bool DescribeInput(int index, onnx::TypeProto& type) const {
    const ElementType element = context_.ElementTypeOf(In(index));
    const Fact& fact = context_.Input(index);
    if (element == ElementType::kUndefined || !fact.form.plain()) return false;
    onnx::TypeProto::Tensor& tensor = *type.mutable_tensor_type();
    tensor.set_elem_type(static_cast<int>(element));
    if (!fact.shape.ranked()) return true;
    onnx::TensorShapeProto& shape = *tensor.mutable_shape();
    for (const Dim dim : fact.shape.dims()) {
      auto& written = *shape.add_dim();
      const std::optional<std::int64_t> size = dim.constant();
      if (size && *size <= kLargestSafeNumber) written.set_dim_value(*size);
    }
    return true;
  }

  RuleContext& context_;
  std::vector<onnx::TypeProto> inputs_;
  std::vector<onnx::TypeProto> outputs_;
  std::map<std::string, onnx::AttributeProto> attributes_;
};

void AdoptOutput(const onnx::TypeProto::Tensor& tensor, int index, RuleContext& context) {
  if (const auto element = ElementTypeFromCode(tensor.elem_type())) {
    context.Narrow(Out(index), *element);
  }
  if (!tensor.has_shape()) return;
  Dims dims;
  for (const auto& dim : tensor.shape().dim()) {
    dims.push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? Dim(dim.dim_value()) : Dim());
  }
  context.SetShape(index, std::move(dims));
}

}  // namespace

void InferWithLibonnx(RuleContext& context) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(
      std::string(context.op().name), context.op().opset, std::string(context.op().domain));
  LibonnxNode node(context);
  if (schema == nullptr || !schema->has_type_and_shape_inference_function() || !node.Prepare()) {
    return context.GiveUp("neither bbc nor libonnx has a shape rule for this use of the op");
  }
  try {
    schema->GetTypeAndShapeInferenceFunction()(node);
  } catch (const onnx::InferenceError& error) {
    // ONNX Runtime runs the same function when it loads the model.
    RuleContext::Fail(checks::kShapeMismatch, error.what());
  } catch (const std::exception&) {
    return context.GiveUp("libonnx could not type this node");
  }
  for (int index = 0; index < context.output_count(); ++index) {
    const onnx::TypeProto& type = *node.getOutputType(index);
    if (type.has_tensor_type()) AdoptOutput(type.tensor_type(), index, context);
  }
}

}  // namespace bbc::core
