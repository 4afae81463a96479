#include "rules/network/recurrent.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/strings/match.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Checks the weights and biases against the input, and gives the hidden size.
Dim CheckCellWeights(RuleContext& context, RecurrentCell cell, Dim directions, Dim features) {
  const Dim hidden = context.Int("hidden_size")
                         ? CountAttribute(context, "hidden_size")
                         : ShapeOfRank(context, 2, 3)[cell.transposed_weights ? 1 : 2];
  const Dim gated = hidden * cell.gates;
  const auto weight = [&](Dim from) {
    return cell.transposed_weights ? Shape{directions, from, gated}
                                   : Shape{directions, gated, from};
  };
  ExpectShape(context, 1, weight(features), "the input weight");
  ExpectShape(context, 2, weight(hidden), "the recurrence weight");
  ExpectShape(context, 3, {directions, gated * 2}, "the bias");
  ExpectShape(context, 7, {directions, hidden * 3}, "the peephole weight");
  return hidden;
}

void CheckActivations(const RuleContext& context, RecurrentCell cell, int directions) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"Affine", "Elu", "HardSigmoid", "LeakyRelu", "Relu", "ScaledTanh", "Sigmoid", "Softplus",
       "Softsign", "Tanh", "ThresholdedRelu"});
  if (ListLength(context, "activations") == 0) return;
  const auto& listed = context.FindAttribute("activations")->strings;
  const auto needed =
      static_cast<std::size_t>(std::max<std::int64_t>(cell.gates - 1, 1) * directions);
  // RNN's default lists one for each of two directions, whichever it runs in.
  if (cell.gates > 1 || listed.size() != 2) {
    RequireLength("activations", listed.size(), needed,
                  "list the cell's functions for each direction");
  }
  for (std::size_t i = 0; i < needed; ++i) {
    const auto matches = [&](std::string_view name) {
      return absl::EqualsIgnoreCase(name, listed[i]);
    };
    if (std::ranges::any_of(kNames, matches)) continue;
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("{} has no activation called `{}`", context.op().name, listed[i]),
                      SuggestName(listed[i], kNames));
  }
}

void Recur(RuleContext& context, RecurrentCell cell) {
  const std::string_view direction =
      Choice(context, "direction", {"forward", "reverse", "bidirectional"});
  const Dim directions = direction == "bidirectional" ? 2 : 1;
  const bool batch_first = StrictFlag(context, "layout");
  CheckActivations(context, cell, direction == "bidirectional" ? 2 : 1);
  const int batch_axis = batch_first ? 0 : 1;
  const Shape input = ShapeOfRank(context, 0, 3);
  const Dim steps = input[1 - batch_axis];
  const Dim hidden = CheckCellWeights(context, cell, directions, input[2]);
  const Shape lengths = ExpectShape(context, 4, {input[batch_axis]}, "the sequence lengths");
  ExpectIndices(context, 4, 0, steps + 1, "the sequence lengths");

  Shape state = Shape{directions, directions, hidden}.With(batch_axis, lengths[0]);
  state = ExpectShape(context, 5, state, "the initial hidden state");
  state = ExpectShape(context, 6, state, "the initial cell state");
  const Dim batch = state[batch_axis];
  context.SetShape(0, batch_first ? Shape{batch, steps, directions, state[2]}
                                  : Shape{steps, directions, batch, state[2]});
  context.SetShape(1, state);
  context.SetShape(2, state);
}

}  // namespace

Rule RecurrentRule(RecurrentCell cell) {
  return [cell](RuleContext& context) { Recur(context, cell); };
}

void AddRecurrentRules(RuleRegistry& registry) {
  registry.Add("", {"RNN"}, RecurrentRule({.gates = 1}));
  registry.Add("", {"GRU"}, RecurrentRule({.gates = 3}));
  registry.Add("", {"LSTM"}, RecurrentRule({.gates = 4}));
}

}  // namespace bbc::core
