#include "check/data/element_ranges.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "check/data/facts.h"

namespace bbc::core {
namespace {

// What the elements of a value must lie within, and the node that asks the most.
struct Demand {
  Dim min;
  Dim max;
  NodeId node;
};
using Demands = std::map<ValueId, Demand>;

// Whether each element of one operand meets each of the other, as in a column plus a row.
bool MeetsEveryElement(const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return false;
  for (int axis = 1; axis <= std::min(a.rank(), b.rank()); ++axis) {
    if (a[-axis] != 1 && b[-axis] != 1) return false;
  }
  return true;
}

// Walks graphs from their last node to their first.
class DemandTracer {
 public:
  explicit DemandTracer(const Compilation& compilation)
      : compilation_(compilation), model_(compilation.model) {}

  // On the graph's inputs, and on the outer values that it reads.
  Demands Trace(GraphId graph, const IndexUses& uses) {
    Demands demands;
    for (const NodeId id : std::views::reverse(model_.graphs[graph].nodes)) {
      if (const auto own = uses.at.find(id); own != uses.at.end()) {
        for (const IndexUse& use : own->second) {
          Add(demands, OperandOf(model_, id, use.input), {use.min, use.max, id});
        }
      }
      if (const auto call = uses.calls.find(id); call != uses.calls.end()) {
        AddOfCall(id, *call->second, demands);
      }
      if (OnnxOpName(model_, id) == "If") AddOfBranches(id, uses, demands);
      const auto& outputs = model_.nodes[id].outputs;
      if (outputs.empty()) continue;
      if (const auto result = demands.extract(outputs.front())) {
        PassBack(id, result.mapped(), demands);
      }
    }
    return demands;
  }

 private:
  void Add(Demands& demands, ValueId value, Demand demand) const {
    const ElementType type = CertainElementType(compilation_, value);
    if (!IsInteger(type) || StageOf(demand.min) > DimStage::kInput ||
        StageOf(demand.max) > DimStage::kInput) {
      return;
    }
    const IntegerSpan held = IntegersOfType(type).value_or(IntegerSpan());
    const bool any_low = demand.min.constant() && Le(demand.min, held.min).is_true();
    const bool any_high = demand.max.constant() && Ge(demand.max, held.max).is_true();
    if (any_low && any_high) return;
    if (any_low) demand.min = held.min;
    if (any_high) demand.max = held.max;
    const auto [entry, added] = demands.try_emplace(value, demand);
    if (added) return;
    const Demand& later = entry->second;
    const Demand both{
        .min = Max(later.min, demand.min),
        .max = Min(later.max, demand.max),
        .node = Prove(Gt(demand.max, later.max)) == Truth::kYes ? later.node : demand.node};
    if (both.min.known() && both.max.known()) entry->second = both;
  }

  void AddOfCall(NodeId call, const IndexUses& uses, Demands& demands) {
    const GraphId graph = model_.bodies[model_.OpOf(call).callee].graph;
    if (!of_calls_.contains(&uses)) {
      Demands inner = Trace(graph, uses);
      of_calls_.emplace(&uses, std::move(inner));
    }
    const Demands& inner = of_calls_.at(&uses);
    const std::vector<ValueId>& parameters = model_.graphs[graph].inputs;
    for (int i = 0; i < std::ssize(parameters); ++i) {
      const auto demand = inner.find(parameters[i]);
      if (demand != inner.end()) Add(demands, OperandOf(model_, call, i), demand->second);
    }
  }

  // Only what every branch that can be taken refuses is sure to fail.
  void AddOfBranches(NodeId owner, const IndexUses& uses, Demands& demands) {
    const std::vector<GraphId>& dead = compilation_.certain().dead_branches;
    std::optional<Demands> common;
    for (const Attribute& branch : model_.nodes[owner].attributes) {
      if (!branch.graph || model_.graphs[branch.graph].owner != owner) return;
      if (std::ranges::binary_search(dead, branch.graph)) continue;
      Demands own = Trace(branch.graph, uses);
      common = common ? EitherOf(*common, own) : std::move(own);
    }
    for (const auto& [value, demand] : common.value_or(Demands())) Add(demands, value, demand);
  }

  static Demands EitherOf(const Demands& first, const Demands& second) {
    Demands either;
    for (const auto& [value, a] : first) {
      const auto b = second.find(value);
      if (b == second.end()) continue;
      either[value] = {Min(a.min, b->second.min), Max(a.max, b->second.max), a.node};
    }
    return either;
  }

  void PassBack(NodeId id, const Demand& demand, Demands& demands) const {
    const Node& node = model_.nodes[id];
    const Op& op = model_.OpOf(id);
    const std::string_view name = OnnxOpName(model_, id);
    const ValueId first = OperandOf(model_, id, 0);
    const ValueId result = node.outputs.front();
    if (op.Is(OpProperty::kRearranges) ||
        (op.Is(OpProperty::kConverts) && !MayWrap(first, result)) ||
        (name == "Slice" && KeepsShape(first, result)) || (name == "Pad" && OnlyAdds(id))) {
      Add(demands, first, demand);
    } else if (name == "Concat") {
      for (const ValueId part : node.inputs) Add(demands, part, demand);
    } else if (BitWidth(CertainElementType(compilation_, result)) < 32) {
      return;  // Such arithmetic is meant to wrap around.
    } else if (name == "Neg") {
      Add(demands, first, {-demand.max, -demand.min, demand.node});
    } else if (op.Is(OpProperty::kBroadcasts) && node.inputs.size() == 2) {
      for (const int side : {0, 1}) {
        const IntegerSpan span = Unapplied(id, side, {demand.min, demand.max});
        Add(demands, node.inputs[side], {span.min, span.max, demand.node});
      }
    }
  }

  // No index is meant to wrap from i64 to i32.
  bool MayWrap(ValueId from, ValueId to) const {
    const ElementType source = CertainElementType(compilation_, from);
    const ElementType result = CertainElementType(compilation_, to);
    if (source == ElementType::kI64 && BitWidth(result) >= 32) return false;
    const IntegerSpan given = IntegersOfType(source).value_or(IntegerSpan());
    const IntegerSpan held = IntegersOfType(result).value_or(IntegerSpan());
    return given.min.constant() < held.min.constant() || given.max.constant() > held.max.constant();
  }

  bool KeepsShape(ValueId from, ValueId to) const {
    const Shape& shape = CertainFact(compilation_, from).shape;
    return shape.stage() != DimStage::kUnknown && shape == CertainFact(compilation_, to).shape;
  }

  // A negative pad would cut elements off.
  bool OnlyAdds(NodeId pad) const {
    const Dim least = SpanOfElements(compilation_, OperandOf(model_, pad, 1)).min;
    return Prove(Ge(least, 0)) == Truth::kYes;
  }

  // What operand `side` of some arithmetic must lie within, for the result to lie within `result`.
  IntegerSpan Unapplied(NodeId id, int side, const IntegerSpan& result) const {
    const ValueId own = OperandOf(model_, id, side);
    const ValueId partner = OperandOf(model_, id, 1 - side);
    const std::string_view name = OnnxOpName(model_, id);
    IntegerSpan other = SpanOfElements(compilation_, partner);
    if (name == "Add" || name == "Sub") {
      // Where an element meets only some of the partner's, the most favourable one must count.
      if (!MeetsEveryElement(CertainFact(compilation_, own).shape,
                             CertainFact(compilation_, partner).shape)) {
        std::swap(other.min, other.max);
      }
      if (name == "Add") return {result.min - other.min, result.max - other.max};
      if (side == 0) return {result.min + other.max, result.max + other.min};
      return {other.max - result.max, other.min - result.min};
    }
    const Dim factor = other.min;
    if (factor != other.max || !factor.constant() || factor == 0) return {};
    const bool negative = Lt(factor, 0).is_true();
    const Dim size = negative ? -factor : factor;
    const IntegerSpan upright = negative ? IntegerSpan{-result.max, -result.min} : result;
    if (name == "Mul") return {CeilDiv(upright.min, size), FloorDiv(upright.max, size)};
    if (name != "Div" || side != 0) return {};
    return {(upright.min * size) - (size - 1), (upright.max * size) + (size - 1)};
  }

  const Compilation& compilation_;
  const Model& model_;
  std::map<const IndexUses*, Demands> of_calls_;
};

}  // namespace

std::vector<ElementRange> DeriveElementRanges(const Compilation& compilation) {
  const Model& model = compilation.model;
  const Solution& certain = compilation.certain();
  if (!model.main || certain.index_uses.empty()) return {};
  const std::vector<ValueId>& inputs = model.GraphOf(model.main).inputs;
  if (std::ranges::none_of(inputs, [&](ValueId input) {
        return IsInteger(CertainElementType(compilation, input));
      })) {
    return {};
  }
  const Demands demands =
      DemandTracer(compilation).Trace(model.bodies[model.main].graph, certain.index_uses.front());
  const auto translated = [&](Dim dim) {
    return Substitute(
        dim, [&](SymbolId id) { return std::optional(compilation.solution.env->SymbolDim(id)); });
  };
  std::vector<ElementRange> ranges;
  for (const auto& [value, demand] : demands) {
    if (!model.IsMainInput(value)) continue;
    const ElementRange range{value, translated(demand.min), translated(demand.max), demand.node};
    if (range.min.known() && range.max.known()) ranges.push_back(range);
  }
  return ranges;
}

const ElementRange* FindElementRange(const Solution& solution, ValueId input) {
  const auto found =
      std::ranges::lower_bound(solution.element_ranges, input, {}, &ElementRange::input);
  return found != solution.element_ranges.end() && found->input == input ? &*found : nullptr;
}

const InputSpec* FindElementPromise(const Compilation& compilation, ValueId input) {
  const auto& entries = compilation.spec.inputs;
  if (entries.empty() || !compilation.model.IsMainInput(input)) return nullptr;
  const auto entry = entries.find(std::string(compilation.model.values[input].name));
  return entry != entries.end() && entry->second.elements ? &entry->second : nullptr;
}

}  // namespace bbc::core
