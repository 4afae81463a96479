#include "artifact/declared_ranks.h"

#include <algorithm>
#include <set>
#include <string>

namespace bbc::core {
namespace {

ArtifactRecord::ValueName RecordedName(const Model& model, const Value& value) {
  ArtifactRecord::ValueName name{
      .function = std::string(model.bodies[model.graphs[value.graph].body].name),
      .value = std::string(value.name)};
  for (NodeId owner = model.graphs[value.graph].owner; owner;
       owner = model.graphs[model.nodes[owner].graph].owner) {
    ++name.depth;
  }
  return name;
}

bool VouchesForShape(const Compilation& compilation, ValueId id) {
  const Solution& solution = compilation.solution;
  const SolvedValue& solved = solution.values[id];
  if (solved.unreached) return true;  // No run can contradict it.
  if (!solved.fact->shape.ranked()) return false;
  // Without a concrete type, the declaration is left as it was. That is the source of the shape
  // only for an input, and for the result of an op with no rule.
  const NodeId producer = compilation.model.values[id].producer;
  return !compilation.lattice[solved.type].abstract || !producer ||
         solution.unknown_ops.contains(compilation.model.nodes[producer].op);
}

}  // namespace

std::vector<ArtifactRecord::ValueName> DeclaredRanksOf(const Compilation& compilation,
                                                       ValueNames earlier) {
  const Model& model = compilation.model;
  if (!model.conventions.has_shapes) return {};
  std::set<ArtifactRecord::ValueName> names;
  for (const ValueId id : model.values.ids()) {
    const Value& value = model.values[id];
    if (value.declared == nullptr || VouchesForShape(compilation, id)) continue;
    if (value.declared->shape || std::ranges::binary_search(earlier, RecordedName(model, value))) {
      names.insert(RecordedName(model, value));
    }
  }
  return {names.begin(), names.end()};
}

void ForgetDeclaredRanks(ValueNames names, Model& model, std::deque<DeclaredType>& storage) {
  if (names.empty()) return;
  for (const ValueId id : model.values.ids()) {
    Value& value = model.values[id];
    if (value.declared == nullptr) continue;
    if (!std::ranges::binary_search(names, RecordedName(model, value))) continue;
    storage.push_back(*value.declared);
    storage.back().shape.reset();
    value.declared = &storage.back();
  }
}

}  // namespace bbc::core
