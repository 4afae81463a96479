#include "ir/draft_layout.h"

#include <algorithm>
#include <vector>

#include "fmt/format.h"

namespace bbc::core {

IdVector<BodyId, bool> BodiesInUse(const Draft& draft) {
  const Model& model = draft.model();
  IdVector<BodyId, bool> used(model.bodies.size());
  used[model.main] = true;
  for (std::vector<BodyId> open = {model.main}; !open.empty();) {
    const BodyId body = open.back();
    open.pop_back();
    // No new node is a call.
    for (const NodeId node : model.bodies[body].nodes) {
      const BodyId callee = model.OpOf(node).callee;
      if (!callee || used[callee] || draft.nodes[node].removed) continue;
      used[callee] = true;
      open.push_back(callee);
    }
  }
  return used;
}

std::set<std::string_view> DomainsInUse(const Draft& draft, const IdVector<BodyId, bool>& bodies) {
  const Model& model = draft.model();
  std::set<std::string_view> domains = {""};
  for (const BodyId body : model.bodies.ids()) {
    if (!bodies[body]) continue;
    for (const NodeId node : model.bodies[body].nodes) {
      if (!draft.nodes[node].removed) domains.insert(model.OpOf(node).domain);
    }
    if (body == model.main) continue;
    for (const OpsetImport& import : model.bodies[body].imports) domains.insert(import.domain);
  }
  // A model must import something.
  const std::vector<OpsetImport>& imports = model.bodies[model.main].imports;
  const auto is_used = [&](const OpsetImport& import) { return domains.contains(import.domain); };
  if (!imports.empty() && std::ranges::none_of(imports, is_used)) domains.insert(imports[0].domain);
  return domains;
}

DraftNames::DraftNames(const Draft& draft)
    : draft_(draft), values_(draft.values.size()), nodes_(draft.nodes.size()) {
  for (const Body& body : draft.model().bodies) NameGraph(body.graph);
}

void DraftNames::NameGraph(GraphId id) {
  const Model& model = draft_.model();
  const DraftGraph& graph = draft_.graphs[id];
  std::vector<std::string_view> own;
  const auto name = [&](ValueId value) {
    if (!value || !values_[value].empty()) return;
    const DraftValue& named = draft_.values[value];
    std::string_view& text = values_[value];
    text = model.values[named.source ? named.source : named.namesake].name;
    if (graph.frozen || text.empty()) return;
    if (!named.source || visible_.contains(text)) text = Fresh(text);
    visible_.insert(text);
    own.push_back(text);
  };
  std::ranges::for_each(model.graphs[id].inputs, name);
  for (const ValueId output : model.graphs[id].outputs) name(draft_.Resolve(output));
  for (const ValueId weight : graph.weights) {
    if (draft_.IsAlive(weight) || graph.frozen) name(weight);
  }
  for (const NodeId node : graph.nodes) {
    if (!draft_.nodes[node].removed) std::ranges::for_each(draft_.nodes[node].outputs, name);
  }
  NameNodes(graph);
  for (const NodeId node : graph.nodes) {
    if (draft_.nodes[node].removed) continue;
    for (const GraphId inner : draft_.nodes[node].subgraphs) NameGraph(inner);
  }
  for (const std::string_view text : own) visible_.erase(text);
}

void DraftNames::NameNodes(const DraftGraph& graph) {
  Names own;
  for (const bool helpers : {false, true}) {
    for (const NodeId id : graph.nodes) {
      const DraftNode& node = draft_.nodes[id];
      if (node.removed || node.helper != helpers) continue;
      const std::string_view name = draft_.model().nodes[node.source].name;
      const bool is_free = name.empty() || (!helpers && own.insert(name).second);
      nodes_[id] = is_free ? name : Fresh(name);
    }
  }
}

std::string_view DraftNames::Fresh(std::string_view stem) {
  if (taken_.empty()) {
    taken_.reserve(draft_.model().values.size() + draft_.model().nodes.size());
    for (const Value& value : draft_.model().values) taken_.insert(value.name);
    for (const Node& node : draft_.model().nodes) taken_.insert(node.name);
  }
  std::string& name = made_.emplace_back(stem);
  while (taken_.contains(name)) name = fmt::format("{}_{}", stem, ++last_suffix_[stem]);
  taken_.insert(name);
  return name;
}

}  // namespace bbc::core
