#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "check/data/data.h"
#include "check/data/facts.h"
#include "check/data/readers.h"
#include "compilation/bind_inputs.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/data.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

Dims WithoutUnitAxes(Dims dims) {
  dims.erase(std::ranges::remove(dims, Dim(1)).begin(), dims.end());
  return dims;
}

// The target of a Reshape with its zeros copied, if all of it is known and it has a -1.
std::optional<Dims> TargetWithRest(const Compilation& compilation, NodeId id, const Shape& input) {
  const ValueId operand = OperandOf(compilation.model, id, 1);
  Dims target;
  for (const Element& element : ElementsOf(compilation, operand)) {
    const auto* size = std::get_if<Dim>(&element);
    if (size == nullptr || !size->known()) return std::nullopt;
    target.push_back(*size == 0 ? input[std::ssize(target)] : *size);
  }
  if (CertainFact(compilation, operand).shape[0] != std::ssize(target)) return std::nullopt;
  return std::ranges::count(target, Dim(-1)) == 1 ? std::optional(target) : std::nullopt;
}

// Whether, were `axis` as long as the number at `position` of the target, the Reshape would leave
// it in place and split or merge others. One that would do nothing is there to cut it into chunks.
bool WouldKeepAxis(const Shape& input, int axis, Dims target, int position) {
  const Shape traced = input.With(axis, target[position]);
  const Dim given = -Product(target);
  const Dim rest = FloorDiv(traced.ElementCount(), given);
  if (!rest.known() || rest * given != traced.ElementCount()) return false;
  const auto open = std::ranges::find(target, Dim(-1));
  // As in `[2, -1]`, which halves the axis.
  if (rest == 1 && open - target.begin() == position + 1) return false;
  *open = rest;
  return Product(std::span(traced.dims()).first(axis)) ==
             Product(std::span(target).first(position)) &&
         WithoutUnitAxes(traced.dims()) != WithoutUnitAxes(target);
}

void LintReshapeTarget(const Compilation& compilation, NodeId id, Findings& findings) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.certain();
  const Shape& input = CertainFact(compilation, OperandOf(model, id, 0)).shape;
  const std::optional<Dims> target = TargetWithRest(compilation, id, input);
  for (int axis = 0; target && axis < input.rank(); ++axis) {
    const Dim length = input[axis];
    if (StageOf(length) != DimStage::kInput || std::ranges::count(*target, length) > 0) continue;
    for (int position = 0; position < std::ssize(*target); ++position) {
      const Dim number = (*target)[position];
      if (number.constant().value_or(0) < 2 || !WouldKeepAxis(input, axis, *target, position) ||
          SizeSearch(*solution.env, BoundRanges(compilation.spec, solution))
              .Holds(Eq(Mod(length, number), 0))) {
        continue;
      }
      return findings.ReportOnce(checks::kLengthBakedIn, ToString(length), [&] {
        Diagnostic warning = TypedDiagnosticAt(
            compilation, id,
            fmt::format("{} has {} where its operand has `{}`, so at any other size it fails or "
                        "mixes up the axes",
                        NameNode(model, id), number, length),
            "if the export baked in an example's size, take it from the shape and export again");
        warning.notes.push_back(fmt::format("the target is {}", Shape(*target)));
        return warning;
      });
    }
  }
}

bool SqueezesAllAxes(const Model& model, NodeId id) {
  return !OperandOf(model, id, 1) && FindAttribute(model.nodes[id].attributes, "axes") == nullptr;
}

// Whether a size is 1 at some served sizes and more at others. Each is searched for once.
using SometimesOne = absl::flat_hash_map<Dim, bool>;

void LintSqueezeOfAll(const Compilation& compilation, NodeId id, ValueReaders& readers,
                      SometimesOne& sometimes_one, Findings& findings) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.certain();
  // A Reshape does not care for the rank of its operand.
  const auto forgets_rank = [&](const ValueReaders::Use& use) {
    return use.node && use.input == 0 && OnnxOpName(model, use.node) == "Reshape";
  };
  // In a branch, a test of the size may come first.
  if (model.graphs[model.nodes[id].graph].owner) return;
  for (const Dim size : CertainFact(compilation, OperandOf(model, id, 0)).shape.dims()) {
    if (StageOf(size) != DimStage::kInput) continue;
    const auto [known, is_new] = sometimes_one.try_emplace(size);
    if (is_new) {
      const SizeSearch search(*solution.env, ServedSizes(compilation.spec, solution));
      known->second = search.Breaking(Ne(size, 1)) && search.Breaking(Le(size, 1));
    }
    if (!known->second) continue;
    if (std::ranges::all_of(readers.Of(model.nodes[id].outputs.front()), forgets_rank)) return;
    return findings.ReportOnce(checks::kSqueezeDropsDim, ToString(size), [&] {
      return TypedDiagnosticAt(
          compilation, id,
          fmt::format("{} has no axes, so it also drops `{}` whenever that is 1",
                      NameNode(model, id), size),
          "name the axes to drop, as in `x.squeeze(-1)`, and export again");
    });
  }
}

}  // namespace

void LintTracedLayouts(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  ValueReaders readers(model);
  SometimesOne sometimes_one;
  // Repeated layers reshape alike.
  absl::flat_hash_set<std::pair<const Fact*, const Fact*>> reshapes;
  for (const NodeId id : model.nodes.ids()) {
    if (!model.OpOf(id).Is(OpProperty::kView) || !IsLiveNode(compilation, id)) continue;
    const std::string_view op = OnnxOpName(model, id);
    const Fact& input = CertainFact(compilation, OperandOf(model, id, 0));
    const Fact& result = CertainFact(compilation, model.nodes[id].outputs.front());
    if (op == "Squeeze" && SqueezesAllAxes(model, id)) {
      LintSqueezeOfAll(compilation, id, readers, sometimes_one, findings);
    } else if (op == "Reshape" && reshapes.emplace(&input, &result).second &&
               input.shape.stage() == DimStage::kInput) {
      LintReshapeTarget(compilation, id, findings);
    }
  }
}

}  // namespace bbc::core
