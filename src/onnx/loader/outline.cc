#include "onnx/loader/outline.h"

#include "onnx/format/tags.h"

namespace bbc::core {

ModelOutline OutlineModel(std::string_view encoded) {
  ModelOutline outline;
  for (FieldReader field(encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kModelIrVersion) outline.ir_version = field.integer();
    if (tag == tags::kModelGraph) outline.graph = field.bytes();
    if (tag == tags::kModelOpsetImport) field.AddBytesTo(outline.imports);
    if (tag == tags::kModelMetadata) field.AddBytesTo(outline.metadata);
    if (tag == tags::kModelTraining) field.AddBytesTo(outline.training);
    if (tag == tags::kModelFunction) field.AddBytesTo(outline.functions);
  }
  return outline;
}

GraphOutline OutlineGraph(std::string_view encoded) {
  GraphOutline outline{.encoded = encoded};
  for (FieldReader field(encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kGraphNode) field.AddBytesTo(outline.nodes);
    if (tag == tags::kGraphName) outline.name.name = field.bytes();
    if (tag == tags::kGraphInitializer) field.AddBytesTo(outline.weights);
    if (tag == tags::kGraphInput) field.AddBytesTo(outline.inputs);
    if (tag == tags::kGraphOutput) field.AddBytesTo(outline.outputs);
    if (tag == tags::kGraphValueInfo) field.AddBytesTo(outline.value_infos);
    if (tag == tags::kGraphQuantization) field.AddBytesTo(outline.quantizations);
    if (tag == tags::kGraphSparseInitializer) field.AddBytesTo(outline.sparse_weights);
    if (tag == tags::kGraphMetadata) field.AddBytesTo(outline.metadata);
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
    if (tag == tags::kFunctionInput) field.AddBytesTo(outline.inputs);
    if (tag == tags::kFunctionOutput) field.AddBytesTo(outline.outputs);
    if (tag == tags::kFunctionNode) field.AddBytesTo(outline.nodes);
    if (tag == tags::kFunctionOpsetImport) field.AddBytesTo(outline.imports);
    if (tag == tags::kFunctionAttributeDefault) field.AddBytesTo(outline.attribute_defaults);
    if (tag == tags::kFunctionValueInfo) field.AddBytesTo(outline.value_infos);
    if (tag == tags::kFunctionMetadata) field.AddBytesTo(outline.metadata);
  }
  return outline;
}

}  // namespace bbc::core
