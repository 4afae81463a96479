#include "onnx/loader/training.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/limits.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"
#include "onnx/loader/outline.h"

namespace bbc::core {
namespace {

struct TrainingNames {
  absl::flat_hash_set<std::string_view> values;
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> ops;  // Domain and name.
};

void AddNamesRead(std::string_view graph, int nesting, TrainingNames& names);

void AddNamesReadInSubgraphs(std::string_view attribute, int nesting, TrainingNames& names) {
  for (FieldReader field(attribute); field.Next();) {
    if (field.tag() == tags::kAttributeGraph || field.tag() == tags::kAttributeGraphs) {
      AddNamesRead(field.bytes(), nesting + 1, names);
    }
  }
}

void AddNamesRead(std::string_view graph, int nesting, TrainingNames& names) {
  if (nesting > kMaxNesting) return;
  const GraphOutline outline = OutlineGraph(graph);
  for (const std::string_view output : outline.outputs)
    names.values.insert(DecodeValueInfo(output).name);
  for (const std::string_view node : outline.nodes) {
    names.ops.emplace(FindField(node, tags::kNodeDomain), FindField(node, tags::kNodeOpType));
    for (FieldReader field(node); field.Next();) {
      if (field.tag() == tags::kNodeInput) names.values.insert(field.bytes());
      if (field.tag() == tags::kNodeAttribute) {
        AddNamesReadInSubgraphs(field.bytes(), nesting, names);
      }
    }
  }
}

}  // namespace

void ReadTraining(std::span<const std::string_view> encoded, Model& model) {
  if (encoded.empty() || !model.main) return;
  TrainingNames names;
  for (const std::string_view training : encoded) {
    for (FieldReader field(training); field.Next();) {
      const auto tag = field.tag();
      if (tag == tags::kTrainingInitialization || tag == tags::kTrainingAlgorithm) {
        AddNamesRead(field.bytes(), 0, names);
      } else if (tag == tags::kTrainingInitialBinding || tag == tags::kTrainingUpdateBinding) {
        names.values.insert(FindField(field.bytes(), tags::kEntryKey));
        names.values.insert(FindField(field.bytes(), tags::kEntryValue));
      }
    }
  }
  const Body& main = model.bodies[model.main];
  for (const ValueId id : main.values) {
    const Value& value = model.values[id];
    if (value.graph == main.graph && names.values.contains(value.name)) {
      model.training.values.push_back(id);
    }
  }
  for (const BodyId id : model.bodies.ids()) {
    const Body& body = model.bodies[id];
    if (names.ops.contains({body.domain, body.name})) model.training.functions.push_back(id);
  }
}

}  // namespace bbc::core
