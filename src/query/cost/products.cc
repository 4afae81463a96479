#include "query/cost/products.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace bbc::core {
namespace {

constexpr std::string_view kNoFormula = "bbc has no formula for this op";

ValueId OperandAtPort(std::span<const PortSchema> ports, std::span<const ValueId> values,
                      std::string_view name) {
  const auto index =
      static_cast<std::size_t>(std::ranges::find(ports, name, &PortSchema::name) - ports.begin());
  return index < std::min(ports.size(), values.size()) ? values[index] : ValueId();
}

Dims Joined(Dims a, const Dims& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// The factors of the number of elements, past the first `skipped` axes.
Dims FactorsOf(const Shape& shape, int skipped = 0) {
  if (!shape.ranked() || shape.rank() < skipped) return {Dim()};
  return {shape.dims().begin() + skipped, shape.dims().end()};
}

// The size of the axis that a letter stands for in one term of an equation.
Dim SizeOfLabel(const Shape& shape, std::string_view term, std::size_t position) {
  const bool from_end = position > term.find("...");
  return shape[static_cast<std::int64_t>(position) - (from_end ? std::ssize(term) : 0)];
}

class ProductCounter {
 public:
  ProductCounter(const Model& model, const Solution& solution, const Node& node)
      : model_(model), solution_(solution), node_(node) {}

  NodeProducts Count() const {
    switch (model_.ops[node_.op].properties.product) {
      case ProductKind::kMatrix:
        return {{Joined(FactorsOf(Result()), {SummedAxis()})}};
      case ProductKind::kConvolution:
        return {{Joined(FactorsOf(Result()), FactorsOf(Filters(), 1))}};
      case ProductKind::kTransposedConvolution:
        return {{Joined(FactorsOf(Input(0)), FactorsOf(Filters(), 1))}};
      case ProductKind::kRecurrence:
        return {{Joined({Input(0)[0], Input(0)[1]}, FactorsOf(Input(1))),
                 Joined({Input(0)[0], Input(0)[1]}, FactorsOf(Input(2)))}};
      case ProductKind::kAttention:
        return Attention();
      case ProductKind::kProjectedAttention:
        return ProjectedAttention();
      case ProductKind::kEinsum:
        return Einsum();
      default:
        return {.uncounted = kNoFormula};
    }
  }

 private:
  const Shape& ShapeOf(ValueId value) const {
    return (value ? solution_.values[value].fact : solution_.facts->unknown())->shape;
  }
  ValueId InputAt(std::size_t index) const {
    return index < node_.inputs.size() ? node_.inputs[index] : ValueId();
  }
  const Shape& Input(std::size_t index) const { return ShapeOf(InputAt(index)); }
  const Shape& Result() const {
    return ShapeOf(node_.outputs.empty() ? ValueId() : node_.outputs[0]);
  }

  bool Flag(std::string_view name) const {
    const Attribute* flag = FindAttribute(node_.attributes, name);
    return flag != nullptr && !flag->ints.empty() && flag->ints[0] != 0;
  }

  Dim SummedAxis() const {
    const Shape& left = Input(0);
    const Attribute* turned = FindAttribute(node_.attributes, "transA");
    if (turned != nullptr && !turned->reference.empty()) return {};
    if (!Flag("transA") || left.rank() < 2) return left[-1];
    return left[Flag("transBatchA") ? 0 : -2];
  }

  // Quantised convolutions have scales between the input and the weight.
  const Shape& Filters() const {
    const ValueId named = InputNamed(model_, node_, "w");
    return named ? ShapeOf(named) : Input(1);
  }

  // The positions that each query attends to: all of the cache, which holds them on its last axis
  // but one.
  Dim AttendedLength(Dim fresh, std::string_view past, std::string_view present) const {
    if (const ValueId all = OutputNamed(model_, node_, present)) return ShapeOf(all)[-2];
    const ValueId earlier = InputNamed(model_, node_, past);
    return earlier ? fresh + ShapeOf(earlier)[-2] : fresh;
  }

  // Each element of the query meets each key, and each of the result each value. Without a key, the
  // query packs all three, with heads of one size.
  NodeProducts Attention() const {
    const Shape& key = InputAt(1) ? Input(1) : Input(0);
    const Dim fresh = key[key.rank() == 4 ? 2 : 1];
    const Dim length = AttendedLength(fresh, "past_key", "present_key");
    return {{Joined(FactorsOf(InputAt(1) ? Input(0) : Result()), {length}),
             Joined(FactorsOf(Result()), {length})}};
  }

  NodeProducts ProjectedAttention() const {
    const Shape& input = Input(0);
    const Dim length = AttendedLength(input[1], "past", "present");
    // The projection is as wide as the query, the key and the value, and the result as the value.
    const Dim query_and_value = FloorDiv(Input(1)[1] + Result()[-1], 2);
    return {{Joined({input[0], input[1]}, FactorsOf(Input(1))),
             {input[0], input[1], length, query_and_value}}};
  }

  // Only a letter that both operands have and the result lacks makes a sum of products.
  NodeProducts Einsum() const {
    if (node_.inputs.size() < 2) return {};
    if (node_.inputs.size() > 2) return {.uncounted = "the order of its products is left open"};
    const Attribute* written = FindAttribute(node_.attributes, "equation");
    if (written == nullptr || written->strings.empty()) return {.terms = {Dims(1)}};
    const std::string equation = absl::StrReplaceAll(written->strings[0], {{" ", ""}});
    const std::pair<std::string_view, std::string_view> sides = absl::StrSplit(equation, "->");
    const std::pair<std::string_view, std::string_view> terms = absl::StrSplit(sides.first, ',');
    Dims summed;
    for (std::size_t left = 0; left < terms.first.size(); ++left) {
      const char label = terms.first[left];
      const std::size_t right = terms.second.find(label);
      if (label == '.' || terms.first.find(label) != left || right == std::string_view::npos ||
          sides.second.find(label) != std::string_view::npos) {
        continue;
      }
      summed.push_back(Broadcast(SizeOfLabel(Input(0), terms.first, left),
                                 SizeOfLabel(Input(1), terms.second, right)));
    }
    return summed.empty() ? NodeProducts() : NodeProducts{{Joined(FactorsOf(Result()), summed)}};
  }

  const Model& model_;
  const Solution& solution_;
  const Node& node_;
};

}  // namespace

NodeProducts ProductsOf(const Model& model, const Solution& solution, const Node& node) {
  NodeProducts products = ProductCounter(model, solution, node).Count();
  const auto is_unknown = [](const Dims& term) {
    return Shape(term).stage() == DimStage::kUnknown;
  };
  if (std::ranges::any_of(products.terms, is_unknown)) {
    return {.uncounted = "its shapes are unknown, or differ from call to call"};
  }
  return products;
}

ValueId InputNamed(const Model& model, const Node& node, std::string_view port) {
  return OperandAtPort(model.ops[node.op].schema->inputs, node.inputs, port);
}

ValueId OutputNamed(const Model& model, const Node& node, std::string_view port) {
  return OperandAtPort(model.ops[node.op].schema->outputs, node.outputs, port);
}

}  // namespace bbc::core
