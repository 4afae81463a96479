#include "report/json_parts.h"

#include "report/diagnostics.h"

namespace bbc::core {
namespace {

Json DimensionJson(const Dimension& dim) { return dim.size ? Json(*dim.size) : Json(dim.formula); }

Json ElementBoundsJson(const ElementBounds& bounds) {
  return {{"min", DimensionJson(bounds.min)},
          {"max", DimensionJson(bounds.max)},
          {"place", PlaceJson(bounds.place)}};
}

}  // namespace

Json PlaceJson(const Place& place) {
  Json json = Json::object();
  SetIfAny(json, "file", place.file);
  if (place.line > 0) json["line"] = place.line;
  if (place.column > 0) json["column"] = place.column;
  if (!place.path.empty()) json["path"] = place.path;
  SetIfAny(json, "function", place.function);
  SetIfAny(json, "node", place.node);
  if (place.node_index) json["node_index"] = *place.node_index;
  SetIfAny(json, "op", place.op);
  SetIfAny(json, "value", place.value);
  return json;
}

Json SourceJson(const ExportedFrom& from) {
  Json json = Json::object();
  SetIfAny(json, "file", from.file);
  if (from.line > 0) json["line"] = from.line;
  SetIfAny(json, "code", from.code);
  SetIfAny(json, "module", from.module);
  return json;
}

Json ValueJson(const bbc::Value& value) {
  Json json = {{"name", value.name}, {"text", value.text}, {"type", value.type.id}};
  if (value.shape) json["shape"] = JsonList(*value.shape, DimensionJson);
  if (value.elements) json["elements"] = ElementBoundsJson(*value.elements);
  if (value.promised_elements) {
    json["promised_elements"] = ElementBoundsJson(*value.promised_elements);
  }
  return json;
}

Json ConditionJson(const Condition& condition) {
  return {{"condition", condition.text}, {"place", PlaceJson(condition.place)}};
}

Json DiagnosticJson(const Diagnostic& diagnostic) {
  Json json = {{"name", diagnostic.name},
               {"level", LevelName(diagnostic.level)},
               {"message", diagnostic.message},
               {"place", PlaceJson(diagnostic.place)}};
  SetIfAny(json, "excerpt", diagnostic.excerpt);
  if (diagnostic.caret) json["caret"] = *diagnostic.caret;
  if (diagnostic.from) json["from"] = SourceJson(*diagnostic.from);
  json["notes"] = diagnostic.notes;
  json["help"] = diagnostic.help;
  json["count"] = diagnostic.count;
  return json;
}

}  // namespace bbc::core
