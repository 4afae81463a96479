#include "rules/operands/evident.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "ir/walk_back.h"
#include "rules/operands/shapes.h"

namespace bbc::core {
namespace {

// Ops, beside those that broadcast, whose rank ONNX derives from the ranks of their operands.
constexpr auto kRankFollows = std::to_array<std::string_view>(
    {"Abs",     "ArgMax",  "ArgMin", "Cast",     "Concat", "Conv", "Exp",
     "Flatten", "Gather",  "Gemm",   "Identity", "MatMul", "Neg",  "Relu",
     "Shape",   "Sigmoid", "Size",   "Softmax",  "Sqrt",   "Tanh", "Transpose"});

bool IsLiteralValue(const Model& model, ValueId id) {
  const Value& value = model.values[id];
  return value.kind == ValueKind::kWeight ||
         (value.producer && model.OpOf(value.producer).Is(OpProperty::kConstant));
}

bool InferenceKeepsRank(const Model& model, NodeId node) {
  const Op& op = model.OpOf(node);
  if (!op.domain.empty()) return false;
  if (op.Is(OpProperty::kBroadcasts)) return true;
  if (std::ranges::find(kRankFollows, op.name) != kRankFollows.end()) return true;
  // These it follows if it can read their list of axes or sizes.
  const auto& inputs = model.nodes[node].inputs;
  const bool listed = inputs.size() == 2 && inputs[1] && IsLiteralValue(model, inputs[1]);
  if (op.name.starts_with("Reduce")) return listed || inputs.size() == 1;
  return op.Is(OpProperty::kView) && listed;
}

bool IsShapedModelInput(const Model& model, const Value& value) {
  return model.main && value.graph == model.bodies[model.main].graph &&
         value.published() != nullptr && value.published()->shape.has_value();
}

}  // namespace

bool IsLiteral(RuleContext& context, int input) {
  // Asking for the producer keeps the answer from serving other nodes.
  context.ProducerOf(input);
  return context.Has(In(input)) && IsLiteralValue(context.model(), context.ValueAt(In(input)));
}

bool RankIsEvident(RuleContext& context, int input) {
  if (IsLiteral(context, input)) return true;
  const Model& model = context.model();
  const ValueId start = context.ValueAt(In(input));
  const auto find_doubt = [&](ValueId id) {
    const Value& value = model.values[id];
    if (IsLiteralValue(model, id)) return WalkStep::kPrune;
    const bool evident = value.producer ? InferenceKeepsRank(model, value.producer)
                                        : IsShapedModelInput(model, value);
    return evident ? WalkStep::kOn : WalkStep::kFound;
  };
  const bool evident = start && WalkBack(model, {&start, 1}, find_doubt) == WalkEnd::kNotFound;
  if (!evident) context.Tolerate(input);
  return evident;
}

void RequireEvidentRank(RuleContext& context, int input, int min, int max) {
  const Shape& shape = context.InputShape(input);
  if (!shape.ranked() || (shape.rank() >= min && shape.rank() <= max)) return;
  if (RankIsEvident(context, input)) RequireRankBetween(context, input, min, max);
}

void RequireLiteralRank(RuleContext& context, int input, int rank) {
  const Shape& shape = context.InputShape(input);
  if (!shape.ranked() || shape.rank() == rank) return;
  if (IsLiteral(context, input)) RequireRankBetween(context, input, rank, rank);
  context.Tolerate(input);  // A runtime may fold it into a literal.
}

}  // namespace bbc::core
