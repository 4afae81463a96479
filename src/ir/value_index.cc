#include "ir/value_index.h"

namespace bbc::core {
namespace {

// An index costs about as much as this many searches through all values.
constexpr std::size_t kSearchesPerIndex = 8;

// Each value under each function name that finds it, the preferred first, until `visit` is true.
ValueId FirstListed(const Model& model, const auto& visit) {
  const auto first_in = [&](const Body& body, std::string_view function) {
    // A body's own values go before those of its subgraphs.
    for (const bool own : {true, false}) {
      for (const ValueId id : body.values) {
        if ((model.values[id].graph == body.graph) == own && visit(function, id)) return id;
      }
    }
    return ValueId();
  };
  ValueId found = model.main ? first_in(model.bodies[model.main], "") : ValueId();
  for (const BodyId id : model.bodies.ids()) {
    if (id == model.main) continue;
    if (!found) found = first_in(model.bodies[id], model.bodies[id].name);
    if (!found) found = first_in(model.bodies[id], "");
  }
  return found;
}

}  // namespace

ValueId ValueIndex::Find(const Model& model, std::string_view name, std::string_view function) {
  if (visited_ < kSearchesPerIndex * model.values.size()) {
    return FirstListed(model, [&](std::string_view listed_in, ValueId id) {
      ++visited_;
      return model.values[id].name == name && listed_in == function;
    });
  }
  if (values_.empty()) values_ = Build(model);
  const auto found = values_.find(std::pair(function, name));
  return found == values_.end() ? ValueId() : found->second;
}

ValueIndex::ByName ValueIndex::Build(const Model& model) {
  ByName values;
  values.reserve(model.values.size());
  FirstListed(model, [&](std::string_view function, ValueId id) {
    values.try_emplace({function, model.values[id].name}, id);
    return false;
  });
  return values;
}

}  // namespace bbc::core
