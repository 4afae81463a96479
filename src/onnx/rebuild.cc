#include "onnx/rebuild.h"

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "ir/draft_layout.h"
#include "onnx/emitter/draft_writer.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/model_source.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"
#include "onnx/load.h"

namespace bbc::core {
namespace {

bool IsImportInUse(std::string_view import, const std::set<std::string_view>& domains) {
  const std::string_view domain = FindField(import, tags::kOpsetDomain);
  return domain == "ai.onnx" || domains.contains(domain);
}

std::string EncodeDraft(const Draft& draft, DraftWriter& writer) {
  const Model& model = draft.model();
  const IdVector<BodyId, bool> bodies = BodiesInUse(draft);
  const std::set<std::string_view> domains = DomainsInUse(draft, bodies);
  // The loader numbers the main graph's nodes first, wherever it stands.
  const std::string graph = writer.WriteGraph(model.bodies[model.main].graph);
  std::string out;
  std::size_t next_function = 1;
  for (FieldReader field(SourceOf(model).encoded); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == tags::kModelGraph) {
      PutBytes(out, tag, graph);
    } else if (tag == tags::kModelFunction) {
      const BodyId body(next_function++);
      if (bodies[body]) PutBytes(out, tag, writer.WriteGraph(model.bodies[body].graph));
    } else if (tag == tags::kModelOpsetImport) {
      if (IsImportInUse(field.bytes(), domains)) out += field.encoded();
    } else {
      out += field.encoded();
    }
  }
  return out;
}

}  // namespace

std::optional<Dense> ReadDense(const Model& model, TensorId tensor) {
  const Tensor& stored = model.tensors[tensor];
  if (stored.sparse || !Dense::Holds(stored.element)) return std::nullopt;
  std::string copy;
  const auto raw =
      ReadRawData(DecodeTensor(stored.encoded), stored.encoded, SourceOf(model).weight_files, copy);
  if (!raw) return std::nullopt;
  Ints dims(stored.dims.begin(), stored.dims.end());
  return raw->data() == copy.data()
             ? Dense::Owning(stored.element, std::move(dims), std::move(copy))
             : Dense::Viewing(stored.element, std::move(dims), *raw);
}

std::vector<ValueId> AnnotatedValues(const Model& model) {
  absl::flat_hash_set<std::string_view> names;
  std::vector<ValueId> values;
  for (const GraphId id : model.graphs.ids()) {
    const std::vector<ValueId>& parameters = model.graphs[id].quantization_parameters;
    if (parameters.empty()) continue;
    values.insert(values.end(), parameters.begin(), parameters.end());
    for (FieldReader field(SourceOf(model).encoded_graphs[id]); field.Next();) {
      if (field.tag() != tags::kGraphQuantization) continue;
      names.insert(FindField(field.bytes(), tags::kQuantizationTensor));
    }
  }
  for (const ValueId id : model.values.ids()) {
    if (!names.empty() && names.contains(model.values[id].name)) values.push_back(id);
  }
  for (const Node& node : model.nodes) {
    if (FindField(node.encoded, tags::kNodeDevices).empty()) continue;
    values.insert(values.end(), node.inputs.begin(), node.inputs.end());
    values.insert(values.end(), node.outputs.begin(), node.outputs.end());
  }
  return values;
}

bool HasTrainingInfo(const Model& model) {
  return !FindField(SourceOf(model).encoded, tags::kModelTraining).empty();
}

Rebuilt RebuildModel(const Draft& draft, Findings& findings) {
  const ModelSource& earlier = SourceOf(draft.model());
  auto source = std::make_unique<ModelSource>();
  source->path = earlier.path;
  source->mapping = earlier.mapping;
  source->weight_files = earlier.weight_files;
  source->release = earlier.release;
  source->loans.Inherit(earlier.loans);
  Rebuilt rebuilt;
  DraftWriter writer(draft, *source, rebuilt.sources);
  source->buffer = EncodeDraft(draft, writer);
  source->encoded = source->buffer;
  rebuilt.model = LoadEncodedModel(std::move(source), findings);
  return rebuilt;
}

}  // namespace bbc::core
