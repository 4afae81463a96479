#include "solve/explain/type_origin.h"

#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {

std::string NameSource(const Model& model, ValueId value) {
  const Value& source = model.values[value];
  if (source.producer) return NameNode(model, source.producer);
  return fmt::format("the {} `{}`", source.kind == ValueKind::kWeight ? "weight" : "input",
                     source.name);
}

std::string NameTypeOrigin(const Model& model, const Solution& solution, const TypeOrigin& origin) {
  if (origin.shared >= 0) return solution.shared_origins[origin.shared];
  if (origin.node) {
    const bool is_operand = origin.value && model.values[origin.value].producer != origin.node;
    return (is_operand ? "its use by " : "") + NameNode(model, origin.node);
  }
  if (!origin.value) return "";
  const Value& value = model.values[origin.value];
  return value.producer ? fmt::format("the declaration of `{}`", value.name)
                        : NameSource(model, origin.value);
}

}  // namespace bbc::core
