#include "ir/value_index.h"

namespace bbc::core {

ValueId ValueIndex::Find(const Model& model, std::string_view name, std::string_view function) {
  if (values_.empty()) values_ = Build(model);
  const auto found = values_.find(std::pair(function, name));
  return found == values_.end() ? ValueId() : found->second;
}

ValueIndex::ByName ValueIndex::Build(const Model& model) {
  ByName values;
  values.reserve(model.values.size());
  const auto add = [&](const Body& body, std::string_view function) {
    // A body's own values go before those of its subgraphs.
    for (const bool own : {true, false}) {
      for (const ValueId id : body.values) {
        const Value& value = model.values[id];
        if ((value.graph == body.graph) == own) values.try_emplace({function, value.name}, id);
      }
    }
  };
  if (model.main) add(model.bodies[model.main], "");
  for (const BodyId id : model.bodies.ids()) {
    if (id == model.main) continue;
    add(model.bodies[id], model.bodies[id].name);
    add(model.bodies[id], "");
  }
  return values;
}

}  // namespace bbc::core
