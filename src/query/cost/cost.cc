#include "query/cost/cost.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "dims/effort.h"
#include "ir/locate.h"
#include "query/cost/cache.h"
#include "query/cost/formula.h"
#include "query/cost/products.h"
#include "query/memory/bytes.h"
#include "query/memory/size_limits.h"

namespace bbc::core {
namespace {

// How often a graph runs in one run of the model.
struct RunCount {
  std::int64_t certain = 0;  // It stops at the largest number, where any product overflows.
  bool varies = false;       // It also runs under a branch or a loop.
};

// Callees first. The loader bounds the depth of calls.
void ListCallees(const Model& model, BodyId body, IdVector<BodyId, bool>& seen,
                 std::vector<BodyId>& order) {
  if (seen[body]) return;
  seen[body] = true;
  for (const NodeId node : model.bodies[body].nodes) {
    if (const BodyId callee = model.OpOf(node).callee) ListCallees(model, callee, seen, order);
  }
  order.push_back(body);
}

// The factors of a value's bytes. Nothing if they are not all known.
std::optional<Dims> ByteFactors(const SolvedValue& value, const Shape& shape) {
  if (!IsFlat(value) || shape.stage() == DimStage::kUnknown) return std::nullopt;
  const int bits = BitWidth(ElementOf(value.type));
  if (bits % 8 != 0) {
    const Dim bytes = CeilDiv(shape.ElementCount() * bits, 8);
    return bytes.known() ? std::optional(Dims{bytes}) : std::nullopt;
  }
  Dims factors = shape.dims();
  factors.emplace_back(bits / 8);
  return factors;
}

// As in the arena, with what data decides at its most.
std::size_t PeakStep(const Compilation& compilation, const MemoryLayout& layout,
                     const InputSizes& sizes) {
  SizeLimits limits(compilation, &sizes);
  Findings overflows;
  return PeakOf(compilation.model, layout, MostBytes(compilation, layout, limits, overflows),
                overflows)
      .step;
}

class CostCounter {
 public:
  CostCounter(const Compilation& compilation, const MemoryLayout& layout)
      : compilation_(compilation),
        model_(compilation.model),
        solution_(compilation.solution),
        layout_(layout) {
    solution_.env->effort().Grant(Effort::kMost);
    for (const Op& op : model_.ops) share_of_op_.Add(&by_op_[QualifiedName(op)]);
  }

  Cost Run(const InputSizes* sizes, std::optional<std::size_t> peak_step) && {
    CountProducts();
    CountResults(peak_step);
    for (const auto [value, axis] : FindCacheInputs(model_, solution_)) {
      const SolvedValue& solved = solution_.values[value];
      if (const auto bytes = ByteFactors(solved, solved.fact->shape.With(axis, 1))) {
        cache_.Add(1, *bytes);
      }
    }
    for (const Tensor& tensor : model_.tensors) by_type_.try_emplace(tensor.element);

    Measure(all_.macs, cost_.macs);
    Measure(all_.result_bytes, cost_.result_bytes);
    if (peak_step) Measure(peak_, cost_.peak_bytes.emplace());
    if (!cache_.empty()) Measure(cache_, cost_.cache_bytes_per_token.emplace());
    ListShares();
    FillValues(sizes);
    for (std::vector<CostShare>* shares : {&cost_.by_op, &cost_.by_type}) {
      std::ranges::stable_sort(*shares, std::greater(), [](const CostShare& share) {
        return std::tuple(share.macs.formula != "0", share.macs.value, share.result_bytes.value);
      });
    }
    return std::move(cost_);
  }

 private:
  struct Share {
    ProductSum macs;
    ProductSum result_bytes;
    std::size_t nodes = 0;
  };

  void CountProducts() {
    IdVector<BodyId, bool> seen(model_.bodies.size());
    std::vector<BodyId> order;
    ListCallees(model_, model_.main, seen, order);
    IdVector<BodyId, RunCount> runs(model_.bodies.size());
    runs[model_.main].certain = 1;
    for (const BodyId body : std::views::reverse(order)) {
      for (const NodeId node : model_.bodies[body].nodes) {
        const bool in_subgraph = model_.nodes[node].graph != model_.bodies[body].graph;
        const RunCount own = in_subgraph ? RunCount{.varies = true} : runs[body];
        if (const BodyId callee = model_.OpOf(node).callee) {
          runs[callee] = {CheckedAdd(runs[callee].certain, own.certain)
                              .value_or(std::numeric_limits<std::int64_t>::max()),
                          runs[callee].varies || own.varies};
        }
        CountNode(node, own);
      }
    }
  }

  void CountNode(NodeId id, RunCount runs) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.OpOf(id);
    Share& share = *share_of_op_[node.op];
    ++share.nodes;
    if (op.callee) return;
    if (!op.schema) return LeaveUncounted(id, "bbc does not know what this op computes");
    if (op.properties.product == ProductKind::kNone) return;
    if (runs.varies) LeaveUncounted(id, "a branch or a loop decides how often it runs");
    if (runs.certain == 0) return;
    const NodeProducts products = ProductsOf(model_, solution_, node);
    if (!products.uncounted.empty()) return LeaveUncounted(id, products.uncounted);
    for (const Dims& term : products.terms) {
      const ElementType element = ElementOf(solution_.values[node.inputs[0]].type);
      for (Share* each : {&all_, &share, &by_type_[element]}) each->macs.Add(runs.certain, term);
    }
  }

  void LeaveUncounted(NodeId node, std::string_view reason) {
    const auto [entry, is_new] =
        uncounted_.try_emplace({model_.nodes[node].op, reason}, cost_.uncounted.size());
    if (is_new) cost_.uncounted.push_back({PlaceOf(model_, node), std::string(reason)});
    ++cost_.uncounted[entry->second].nodes;
  }

  void CountResults(std::optional<std::size_t> peak_step) {
    IdVector<KindId, std::optional<Dims>> bytes;
    for (const ValueId id : layout_.kinds) {
      bytes.Add(ByteFactors(solution_.values[id], solution_.values[id].fact->shape));
    }
    for (const BufferId id : layout_.buffers.ids()) {
      const KindId kind = layout_.kind_of[id];
      if (!kind) continue;
      const Buffer& buffer = layout_.buffers[id];
      const NodeId producer = model_.values[ValueId(buffer.root)].producer;
      const std::optional<Dims>& factors = bytes[kind];
      if (!factors) {
        if (producer) ++cost_.unsized_results;
        continue;
      }
      if (peak_step && buffer.first_step <= *peak_step && *peak_step <= buffer.last_step) {
        peak_.Add(1, *factors);
      }
      if (!producer) continue;
      const ElementType element = ElementOf(solution_.values[layout_.kinds[kind]].type);
      for (Share* each : {&all_, share_of_op_[model_.nodes[producer].op], &by_type_[element]}) {
        each->result_bytes.Add(1, *factors);
      }
    }
  }

  // `amount` stays where it is until FillValues.
  void Measure(const ProductSum& sum, Amount& amount) {
    amount.formula = sum.Text();
    measured_.emplace_back(&sum, &amount);
  }

  void ListShares() {
    const auto list = [&](std::vector<CostShare>& shares, const Share& share, CostShare named) {
      CostShare& added = shares.emplace_back(std::move(named));
      Measure(share.macs, added.macs);
      Measure(share.result_bytes, added.result_bytes);
    };
    cost_.by_op.reserve(by_op_.size());
    for (const auto& [name, share] : by_op_) {
      if (share.macs.empty() && share.result_bytes.empty()) continue;
      list(cost_.by_op, share, {.name = name, .nodes = share.nodes});
    }
    // The lists of Constant nodes are in no tensor.
    for (const ElementType element : {ElementType::kI64, ElementType::kF32}) {
      if (WeightBytes(model_, element) > 0) by_type_.try_emplace(element);
    }
    cost_.by_type.reserve(by_type_.size());
    for (const auto& [element, share] : by_type_) {
      list(cost_.by_type, share,
           {.name = std::string(NameOf(element)), .weight_bytes = WeightBytes(model_, element)});
    }
  }

  // After all formulas are spelled, since the limits would simplify them.
  void FillValues(const InputSizes* sizes) {
    SizeLimits limits(compilation_, sizes);
    for (const auto& [sum, amount] : measured_) {
      amount->value = sum->Total(
          [&](Dim dim) { return sizes == nullptr ? dim.constant() : sizes->SizeOf(dim); });
      if (amount->value || sizes == nullptr) continue;
      amount->value = sum->Total([&](Dim dim) { return limits.Most(dim); });
      amount->at_most = amount->value.has_value();
    }
  }

  const Compilation& compilation_;
  const Model& model_;
  const Solution& solution_;
  const MemoryLayout& layout_;
  Cost cost_;
  Share all_;
  ProductSum peak_;
  ProductSum cache_;
  std::map<std::string, Share> by_op_;
  IdVector<OpId, Share*> share_of_op_;
  std::map<ElementType, Share> by_type_;
  std::map<std::pair<OpId, std::string_view>, std::size_t> uncounted_;  // Positions in the cost's.
  std::vector<std::pair<const ProductSum*, Amount*>> measured_;
};

}  // namespace

Cost CostOf(const Compilation& compilation, const MemoryLayout& layout, const InputSizes* sizes) {
  std::optional<std::size_t> peak_step;
  if (sizes != nullptr) peak_step = PeakStep(compilation, layout, *sizes);
  return CostCounter(compilation, layout).Run(sizes, peak_step);
}

}  // namespace bbc::core
