#include "report/value_json.h"

namespace bbc::core {

void WriteValueMembers(JsonWriter& json, const bbc::Value& value) {
  json.String("name", value.name);
  json.String("text", value.text);
  json.String("type", value.type.id);
  if (!value.shape) return;
  json.Array("shape", [&json, &dims = *value.shape] {
    for (const Dimension& dim : dims) {
      if (dim.size) {
        json.Int("", *dim.size);
      } else {
        json.String("", dim.formula);
      }
    }
  });
}

}  // namespace bbc::core
