#include "onnx/withheld_shapes.h"

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "onnx/format/model_source.h"
#include "onnx/format/value_info.h"

namespace bbc::core {

std::map<ValueId, std::string_view> ReadWithheldShapes(const Model& model) {
  absl::flat_hash_map<std::pair<GraphId, std::string_view>, std::string_view> by_name;
  for (const GraphId id : model.graphs.ids()) {
    const std::string_view encoded = SourceOf(model).encoded_graphs[id];
    const bool is_function = IsFunctionBody(model, id);
    for (FieldReader entry(encoded); entry.Next();) {
      const std::uint32_t tag = entry.tag();
      const bool is_entry = is_function ? tag == tags::kFunctionValueInfo
                                        : tag == tags::kGraphValueInfo ||
                                              tag == tags::kGraphInput || tag == tags::kGraphOutput;
      if (!is_entry) continue;
      for (FieldReader field(entry.bytes()); field.Next();) {
        if (!IsWithheldShape(field)) continue;
        by_name[{id, DecodeValueInfo(entry.bytes()).name}] =
            FindField(field.bytes(), tags::kEntryValue);
      }
    }
  }
  std::map<ValueId, std::string_view> shapes;
  if (by_name.empty()) return shapes;
  for (const ValueId id : model.values.ids()) {
    const auto found = by_name.find({model.values[id].graph, model.values[id].name});
    if (found != by_name.end()) shapes.emplace(id, found->second);
  }
  return shapes;
}

}  // namespace bbc::core
