#include "driver/simplify/lineage.h"

#include <map>
#include <tuple>
#include <utility>

#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {

Lineage::Lineage(const Model& source) : source_(source), latest_(&source) {
  for (const NodeId node : source.nodes.ids()) sources_.Add(node);
}

void Lineage::Follow(const Model& model, const IdVector<NodeId, NodeId>& parents) {
  IdVector<NodeId, NodeId> sources;
  for (const NodeId parent : parents) sources.Add(parent ? sources_[parent] : NodeId());
  sources_ = std::move(sources);
  latest_ = &model;
}

Place Lineage::PlaceInSource(const RewriteEvent& event) const {
  const NodeId node = event.value ? latest_->values[event.value].producer : event.node;
  if (node) return sources_[node] ? PlaceOf(source_, sources_[node]) : PlaceOf(*latest_, node);
  return event.value ? PlaceOf(*latest_, event.value) : PlaceOf(*latest_, event.function);
}

void Lineage::PointAtSource(std::span<Diagnostic> diagnostics) const {
  if (diagnostics.empty()) return;
  const auto key_of = [](const Place& place) {
    return std::tuple(place.function, place.path, place.node_index);
  };
  std::map<decltype(key_of({})), NodeId> by_place;
  for (const NodeId node : latest_->nodes.ids()) {
    if (sources_[node]) by_place.emplace(key_of(PlaceOf(*latest_, node)), sources_[node]);
  }
  for (Diagnostic& diagnostic : diagnostics) {
    const auto found = by_place.find(key_of(diagnostic.place));
    if (found == by_place.end()) continue;
    Place place = PlaceOf(source_, found->second);
    if (place.op == diagnostic.place.op && place.node == diagnostic.place.node &&
        !place.node.empty()) {
      place.value = diagnostic.place.value;
    } else if (place.op != diagnostic.place.op) {
      diagnostic.notes.push_back(fmt::format("simplifying made this {} from {}",
                                             diagnostic.place.op,
                                             NameNode(source_, found->second)));
    }
    diagnostic.place = std::move(place);
  }
}

}  // namespace bbc::core
