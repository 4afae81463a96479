#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "base/text.h"
#include "check/lints/lints.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr auto kScatterReductions =
    std::to_array<std::string_view>({"none", "add", "mul", "max", "min", "mean"});
constexpr auto kLossReductions = std::to_array<std::string_view>({"none", "sum", "mean"});

// The words that an op defines for `reduction`, if ONNX Runtime runs it with any other too.
std::span<const std::string_view> ReductionsOf(const Op& op) {
  if (!op.domain.empty()) return {};
  if (op.name == "NegativeLogLikelihoodLoss" || op.name == "SoftmaxCrossEntropyLoss")
    return kLossReductions;
  if (op.name != "ScatterElements" && op.name != "ScatterND") return {};
  return std::span(kScatterReductions).first(kScatterReductions.size() - (op.opset < 29 ? 1 : 0));
}

}  // namespace

void LintUnknownModes(const Model& model, Findings& findings) {
  for (const NodeId node : model.nodes.ids()) {
    const Attribute* mode = FindAttribute(model.nodes[node].attributes, "reduction");
    if (mode == nullptr || mode->strings.size() != 1) continue;
    const Op& op = model.OpOf(node);
    const std::span<const std::string_view> defined = ReductionsOf(op);
    const std::string_view word = mode->strings.front();
    if (defined.empty() || std::ranges::find(defined, word) != defined.end()) continue;
    findings.ReportOnce(checks::kUnknownMode, word, [&] {
      return DiagnosticAt(model, node,
                          fmt::format("{} has no `reduction` called `{}`", op.name, word),
                          SuggestName(word, defined));
    });
  }
}

}  // namespace bbc::core
