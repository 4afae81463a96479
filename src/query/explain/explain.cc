#include "query/explain/explain.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "compilation/data_dims.h"
#include "dims/env.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "query/describe.h"
#include "query/explain/lineage.h"
#include "query/explain/reasons.h"

namespace bbc::core {
namespace {

// Past this many nodes, a value is tied straight to the inputs that its sizes come from.
constexpr std::size_t kMaxExplainedNodes = 10;
constexpr std::size_t kMaxCausesOfLink = 8;
constexpr std::size_t kMaxExplainedLinks = 60;

// Walks back from a value, nearest causes first. It stays short by skipping nodes that keep a type
// and shape as they are, and the arithmetic that computes shapes.
class ChainBuilder {
 public:
  explicit ChainBuilder(const Compilation& compilation)
      : compilation_(compilation), model_(compilation.model), solution_(compilation.solution) {
    for (const InputDim& dim : solution_.input_dims) {
      if (const SymbolId symbol = solution_.env->FindSymbol(dim.name)) {
        source_of_symbol_.emplace(symbol, dim.input);
      }
    }
    source_of_symbol_.merge(DataDimsOf(model_, solution_));
  }

  std::vector<ChainLink> Build(ValueId target) && {
    LinkOf(target);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const ValueId value = values_[i];
      ChainLink link{.value = PublicValue(compilation_, value)};
      const std::vector<ValueId> causes =
          model_.values[value].producer ? ExplainResult(value, link) : ExplainSource(value, link);
      if (std::string reason = i == 0 ? TypeReason(compilation_, value) : ""; !reason.empty()) {
        link.reasons.push_back(std::move(reason));
      }
      for (const ValueId cause : Pruned(causes, link)) link.causes.push_back(LinkOf(cause));
      chain_.push_back(std::move(link));
    }
    return std::move(chain_);
  }

 private:
  std::size_t LinkOf(ValueId value) {
    const auto [entry, added] = positions_.emplace(value, values_.size());
    if (added) values_.push_back(value);
    return entry->second;
  }

  std::vector<ValueId> Pruned(const std::vector<ValueId>& causes, ChainLink& link) const {
    std::vector<ValueId> kept;
    std::set<ValueId> seen;
    for (const ValueId cause : causes) {
      if (cause && seen.insert(cause).second && kept.size() < kMaxCausesOfLink) {
        kept.push_back(cause);
      }
    }
    if (seen.size() > kept.size()) {
      link.reasons.push_back(fmt::format("{} of its {} sources follow", kept.size(), seen.size()));
    }
    return kept;
  }

  // An input, a parameter or a weight.
  std::vector<ValueId> ExplainSource(ValueId id, ChainLink& link) const {
    link.reasons = SourceReasons(compilation_, id);
    const Value& value = model_.values[id];
    const Graph& graph = model_.graphs[value.graph];
    if (value.kind != ValueKind::kInput || values_.size() > kMaxExplainedLinks) return {};
    if (graph.owner) return {FeedingOperand(model_, id)};
    return graph.body == model_.main ? std::vector<ValueId>() : DistinctArguments(id);
  }

  // One argument for each type and shape that the calls pass.
  std::vector<ValueId> DistinctArguments(ValueId parameter) const {
    std::vector<ValueId> distinct;
    for (const ValueId argument : PassedArguments(model_, parameter)) {
      if (distinct.size() == kMaxCausesOfLink) break;
      if (std::ranges::none_of(distinct, [&](ValueId other) { return Alike(argument, other); })) {
        distinct.push_back(argument);
      }
    }
    return distinct;
  }

  std::vector<ValueId> ExplainResult(ValueId value, ChainLink& link) {
    const NodeId node = model_.values[value].producer;
    const bool is_target = value == values_.front();
    if (!is_target) {
      if (std::string contents = ContentsReason(compilation_, value); !contents.empty()) {
        link.reasons.push_back(std::move(contents));
        return SizingInputs(value);
      }
      if (const auto [earliest, steps] = EarliestAlike(value); steps > 0) {
        link.reasons.push_back(fmt::format("as `{}`, {} earlier", model_.values[earliest].name,
                                           Counted(steps, "node")));
        return {earliest};
      }
      if (explained_nodes_ >= kMaxExplainedNodes) {
        link.reasons.push_back(
            fmt::format("made by {}; explain it to see more", NameNode(model_, node)));
        return SizingInputs(value);
      }
    }
    ++explained_nodes_;
    link.excerpt = NodeText(model_, node, [&](ValueId operand) {
      return DescribeValue(compilation_.lattice, solution_, operand);
    });
    link.from = ExportedFromOf(model_.nodes[node]);
    link.reasons = ResultReasons(compilation_, value);
    std::vector<ValueId> causes = ReturnedValues(model_, value);
    std::ranges::copy(model_.nodes[node].inputs, std::back_inserter(causes));
    return causes;
  }

  const Fact& FactOf(ValueId value) const { return *solution_.values[value].fact; }

  bool Alike(ValueId a, ValueId b) const {
    const SolvedValue& first = solution_.values[a];
    const SolvedValue& second = solution_.values[b];
    return first.type == second.type && first.poisoned == second.poisoned &&
           FactOf(a).form == FactOf(b).form && FactOf(a).shape == FactOf(b).shape;
  }

  // Follows operands of the same type and shape as far back as they go.
  std::pair<ValueId, std::int64_t> EarliestAlike(ValueId value) const {
    const auto age = [&](ValueId operand) {
      const NodeId producer = model_.values[operand].producer;
      return producer ? std::int64_t{producer.index()} : -1;
    };
    std::int64_t steps = 0;
    // A broken node may be part of a cycle.
    for (NodeId node; (node = model_.values[value].producer) && !model_.nodes[node].broken;) {
      // Two unknowns need not be the same.
      if (FactOf(value).shape.stage() == DimStage::kUnknown && !solution_.values[value].poisoned &&
          model_.conventions.has_shapes &&
          !compilation_.rules.IsValuePreserving(model_.OpOf(node))) {
        break;
      }
      ValueId earliest;
      for (const ValueId operand : model_.nodes[node].inputs) {
        if (!operand || !Alike(operand, value)) continue;
        if (!earliest || age(operand) < age(earliest)) earliest = operand;
      }
      if (!earliest || std::cmp_greater(steps, model_.nodes.size())) break;
      value = earliest;
      ++steps;
    }
    return {value, steps};
  }

  // The inputs and data-dependent results whose dims appear in a value's shape or contents.
  std::vector<ValueId> SizingInputs(ValueId value) const {
    std::vector<ValueId> inputs;
    for (const SymbolId symbol : SymbolsOfFact(FactOf(value))) {
      const auto input = source_of_symbol_.find(symbol);
      if (input != source_of_symbol_.end() && input->second != value)
        inputs.push_back(input->second);
    }
    return inputs;
  }

  const Compilation& compilation_;
  const Model& model_;
  const Solution& solution_;
  std::map<SymbolId, ValueId> source_of_symbol_;

  std::vector<ValueId> values_;  // Those past the end of `chain_` wait for their links.
  std::map<ValueId, std::size_t> positions_;
  std::vector<ChainLink> chain_;
  std::size_t explained_nodes_ = 0;
};

}  // namespace

std::vector<ChainLink> ExplainValue(const Compilation& compilation, ValueId value) {
  return ChainBuilder(compilation).Build(value);
}

}  // namespace bbc::core
