#include "onnx/loader/name_scope.h"

#include <algorithm>

#include "base/text.h"
#include "diag/checks/load.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMostSuggestionCandidates = 10'000;

std::string DescribeDefinition(const Model& model, const Value& value) {
  if (!value.producer) return value.tensor ? "a weight" : "an input";
  const Node& node = model.nodes[value.producer];
  const std::string_view op = model.ops[node.op].name;
  return node.name.empty() ? fmt::format("an output of node {} ({})", node.index, op)
                           : fmt::format("an output of {} `{}`", op, node.name);
}

}  // namespace

NameScope::NameScope(Loading& loading, GraphId graph, NameScope* outer, std::size_t expected_values)
    : loading_(loading),
      graph_(graph),
      outer_(outer),
      depth_(outer == nullptr ? 0 : outer->depth_ + 1),
      first_value_(loading.model.values.size()),
      names_(loading.model.values, expected_values) {}

ValueId NameScope::AddUnbound(Value value) {
  has_hidden_values_ = true;
  value.graph = graph_;
  return loading_.model.values.Add(value);
}

ValueId NameScope::Define(Value value) {
  value.graph = graph_;
  const ValueId id = loading_.model.values.Add(value);
  ValueId earlier = names_.Add(id);
  if (earlier) {
    names_.Replace(id);
    has_hidden_values_ = true;
  }
  // Runtimes let the inputs and weights of a subgraph hide an outer name, but not its nodes.
  if (!earlier && outer_ != nullptr && value.producer) earlier = VisibleOutside(value.name);
  if (earlier) ReportClash(id, earlier);
  return id;
}

void NameScope::ReportClash(ValueId value, ValueId earlier) {
  Model& model = loading_.model;
  Value& later = model.values[value];
  FaultSite site = value;
  if (later.producer) {
    later.kind = ValueKind::kBroken;
    model.nodes[later.producer].broken = true;
    site = later.producer;
  }
  loading_.faults.Add(checks::kDuplicateValue, site, later.name, [&] {
    const Value& first = model.values[earlier];
    return FaultText{fmt::format("`{}` is defined twice: it is already {}{}", later.name,
                                 DescribeDefinition(model, first),
                                 first.graph == graph_ ? "" : " in an enclosing graph"),
                     "give one of the two another name, and update the nodes that read it"};
  });
}

ValueId NameScope::FindLocal(std::string_view name, ValueId guess) const {
  const IdVector<ValueId, Value>& values = loading_.model.values;
  const bool is_right = !has_hidden_values_ && guess.index() < values.size() &&
                        values[guess].graph == graph_ && values[guess].name == name;
  return is_right ? guess : FindLocal(name);
}

ValueId NameScope::VisibleOutside(std::string_view name) {
  for (const NameScope* inner = this; inner->outer_ != nullptr; inner = inner->outer_) {
    const ValueId id = inner->outer_->FindLocal(name);
    if (!id) continue;
    const Value& value = loading_.model.values[id];
    if (value.producer ? value.producer < inner->owner() : value.kind != ValueKind::kBroken) {
      return id;
    }
    // Sorting must leave the outer namesake after this subgraph, or the two would clash.
    const std::span<const ValueId> results = loading_.model.nodes[inner->owner()].outputs;
    if (value.producer && value.producer != inner->owner() && !results.empty() && results[0]) {
      inner->outer_->captures_.push_back({.owner = value.producer, .value = results[0]});
    }
  }
  return {};
}

ValueId NameScope::FindOuter(std::string_view name) {
  for (const NameScope* inner = this; inner->outer_ != nullptr; inner = inner->outer_) {
    const ValueId id = inner->outer_->FindLocal(name);
    if (!id) continue;
    if (loading_.model.values[id].producer) {
      inner->outer_->captures_.push_back({.owner = inner->owner(), .value = id});
    }
    return id;
  }
  return {};
}

ValueId NameScope::Read(std::string_view name, NodeId reader) {
  if (const ValueId local = FindLocal(name)) return local;
  if (const ValueId outer = FindOuter(name)) return outer;
  loading_.model.nodes[reader].broken = true;
  loading_.faults.Add(checks::kUndefinedValue, reader, name, [&] {
    return FaultText{fmt::format("this node reads `{}`, which nothing defines", name),
                     SuggestionFor(name)};
  });
  return AddUnbound({.name = name});
}

ValueId NameScope::ReadOutput(std::string_view name) {
  if (const ValueId local = FindLocal(name)) return local;
  const ValueId outer = FindOuter(name);
  if (outer && loading_.model.conventions.subgraphs_may_return_outer_values) return outer;
  const ValueId broken = AddUnbound({.name = name});
  loading_.faults.Add(checks::kUndefinedValue, broken, name, [&] {
    if (outer) {
      return FaultText{
          fmt::format("the subgraph's output `{}` is a value of an enclosing graph", name),
          "pass it through an Identity inside the subgraph"};
    }
    return FaultText{fmt::format("nothing makes the output `{}`", name), SuggestionFor(name)};
  });
  return broken;
}

std::string NameScope::SuggestionFor(std::string_view name) const {
  const Model& model = loading_.model;
  const std::size_t end = std::min(model.values.size(), first_value_ + kMostSuggestionCandidates);
  std::vector<std::string_view> candidates;
  for (const ValueId id : IdRange<ValueId>(first_value_, end)) {
    const Value& value = model.values[id];
    if (value.graph == graph_ && value.kind != ValueKind::kBroken) candidates.push_back(value.name);
  }
  const auto nearest = NearestName(name, candidates);
  return fmt::format("{}add the input, weight or node that gives it, or correct the name",
                     nearest ? fmt::format("did you mean `{}`? Otherwise ", *nearest) : "");
}

}  // namespace bbc::core
