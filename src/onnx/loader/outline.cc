#include "onnx/loader/outline.h"

#include "onnx/format/tags.h"

namespace bbc::core {

ModelOutline OutlineModel(std::string_view encoded) {
  ModelOutline outline;
  for (FieldReader field(encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kModelIrVersion) outline.ir_version = field.integer();
    if (tag == tags::kModelGraph) outline.graph = field.bytes();
    if (tag == tags::kModelOpsetImport) outline.imports.push_back(field.bytes());
    if (tag == tags::kModelMetadata) outline.metadata.push_back(field.bytes());
    if (tag == tags::kModelTraining) outline.training.push_back(field.bytes());
    if (tag == tags::kModelFunction) outline.functions.push_back(field.bytes());
  }
  return outline;
}

GraphOutline OutlineGraph(std::string_view encoded) {
  GraphOutline outline{.encoded = encoded};
  for (FieldReader field(encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kGraphNode) outline.nodes.push_back(field.bytes());
    if (tag == tags::kGraphName) outline.name.name = field.bytes();
    if (tag == tags::kGraphInitializer) outline.weights.push_back(field.bytes());
    if (tag == tags::kGraphInput) outline.inputs.push_back(field.bytes());
    if (tag == tags::kGraphOutput) outline.outputs.push_back(field.bytes());
    if (tag == tags::kGraphValueInfo) outline.value_infos.push_back(field.bytes());
    if (tag == tags::kGraphQuantization) outline.quantizations.push_back(field.bytes());
    if (tag == tags::kGraphSparseInitializer) outline.sparse_weights.push_back(field.bytes());
    if (tag == tags::kGraphMetadata) outline.metadata.push_back(field.bytes());
  }
  return outline;
}

GraphOutline OutlineFunction(std::string_view encoded) {
  GraphOutline outline{.encoded = encoded, .is_function = true};
  for (FieldReader field(encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kFunctionName) outline.name.name = field.bytes();
    if (tag == tags::kFunctionDomain) outline.name.domain = field.bytes();
    if (tag == tags::kFunctionOverload) outline.name.overload = field.bytes();
    if (tag == tags::kFunctionInput) outline.inputs.push_back(field.bytes());
    if (tag == tags::kFunctionOutput) outline.outputs.push_back(field.bytes());
    if (tag == tags::kFunctionNode) outline.nodes.push_back(field.bytes());
    if (tag == tags::kFunctionOpsetImport) outline.imports.push_back(field.bytes());
    if (tag == tags::kFunctionAttributeDefault) outline.attribute_defaults.push_back(field.bytes());
    if (tag == tags::kFunctionValueInfo) outline.value_infos.push_back(field.bytes());
    if (tag == tags::kFunctionMetadata) outline.metadata.push_back(field.bytes());
  }
  return outline;
}

}  // namespace bbc::core
