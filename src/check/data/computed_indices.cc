// Bounds on a running sum would be too wide to warn by. So the model is solved again for inputs
// that are filled with one value: what fails then is a real run.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "check/data/data.h"
#include "check/data/element_ranges.h"
#include "check/data/facts.h"
#include "check/sizes/violations.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/data.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMostFilledInputs = 8;

// How an integer or bool tensor derives from the model's inputs.
struct Derivation {
  std::set<ValueId> inputs;
  bool counted = false;   // By a running sum.
  bool compared = false;  // Before that, so that zeros may be what is counted.

  void Join(const Derivation& other) {
    if (inputs.size() < kMostFilledInputs) inputs.insert(other.inputs.begin(), other.inputs.end());
    counted |= other.counted;
    compared |= other.compared;
  }
};

using Derivations = absl::flat_hash_map<ValueId, Derivation>;
using Filling = std::map<ValueId, std::int64_t>;

bool IsCountable(const Compilation& compilation, ValueId value) {
  const ElementType type = CertainElementType(compilation, value);
  return IsInteger(type) || type == ElementType::kBool;
}

Derivations DerivationsOfIntegers(const Compilation& compilation) {
  const Model& model = compilation.model;
  const Graph& graph = model.GraphOf(model.main);
  Derivations derivations;
  for (const ValueId input : graph.inputs) {
    if (IsCountable(compilation, input)) derivations[input].inputs = {input};
  }
  for (const NodeId id : graph.nodes) {
    const Node& node = model.nodes[id];
    if (node.outputs.empty() || !IsCountable(compilation, node.outputs.front()) ||
        model.OpOf(id).Is(OpProperty::kReadsShape)) {
      continue;
    }
    Derivation joined;
    for (const ValueId input : node.inputs) {
      if (const auto from = derivations.find(input); from != derivations.end()) {
        joined.Join(from->second);
      }
    }
    if (joined.inputs.empty()) continue;
    const std::string_view op = OnnxOpName(model, id);
    joined.compared |= !joined.counted && (op == "Equal" || op == "Not" || op == "Sub");
    joined.counted |= op == "CumSum";
    derivations[node.outputs.front()] = std::move(joined);
  }
  return derivations;
}

class IndexProbe {
 public:
  IndexProbe(const Compilation& compilation, Findings& findings)
      : compilation_(compilation), model_(compilation.model), findings_(findings) {}

  void Run() && {
    FindSuspects();
    if (suspects_.empty()) return;
    const Filling high = Filled(/*high=*/true);
    const Filling low = Filled(/*high=*/false);
    if (!Fails(high) && low != high) Fails(low);
  }

 private:
  bool AllPromised(const Derivation& derivation) const {
    return std::ranges::all_of(derivation.inputs, [&](ValueId input) {
      return FindElementPromise(compilation_, input) != nullptr;
    });
  }

  // Without a bound on the length, any table is too short for some text, which is no news.
  bool IsSuspect(ValueId indices, const Derivation& derivation) const {
    if (derivation.counted) {
      return !compilation_.spec.dims.empty() || CertainFact(compilation_, indices).shape.Static();
    }
    return AllPromised(derivation) &&
           (derivation.inputs.size() > 1 ||
            FindElementRange(compilation_.solution, *derivation.inputs.begin()) == nullptr);
  }

  void FindSuspects() {
    const Derivations derivations = DerivationsOfIntegers(compilation_);
    for (const auto& [node, uses] : compilation_.certain().index_uses.front().at) {
      for (const IndexUse& use : uses) {
        const ValueId indices = OperandOf(model_, node, use.input);
        const auto found = derivations.find(indices);
        if (found != derivations.end() && IsSuspect(indices, found->second)) {
          suspects_[node].Join(found->second);
        }
      }
    }
  }

  // Any mask and any text may be all ones, or all zeros.
  Filling Filled(bool high) const {
    Filling filling;
    for (const auto& [node, derivation] : suspects_) {
      for (const ValueId input : derivation.inputs) {
        const InputSpec* promise = FindElementPromise(compilation_, input);
        if (promise != nullptr && promise->elements) {
          filling[input] = high ? promise->elements->max : promise->elements->min;
        } else {
          filling[input] = !high && derivation.compared ? 0 : 1;
        }
      }
    }
    return filling;
  }

  bool Fails(const Filling& filling) {
    Problem problem = compilation_.problem;
    problem.fixed_dims.clear();  // So that the limit can be named.
    problem.assuming = Assuming::kNothing;
    for (const auto& [input, value] : filling) {
      const bool is_bool = CertainElementType(compilation_, input) == ElementType::kBool;
      problem.filled_inputs[input] = is_bool ? Element(Cond(value != 0)) : Element(Dim(value));
    }
    Findings found;
    const Solution solution =
        Solve({model_, compilation_.lattice, compilation_.rules, problem}, found, {});
    bool fails = false;
    for (const Violation& violation : FindViolations(compilation_.spec, solution)) {
      fails |= Report(violation.node, filling, violation.message, violation.help);
    }
    if (const auto need = fails ? std::nullopt : NeedOfAnEmptyInput(compilation_.spec, solution)) {
      fails = Report(need->node, filling, "an index lies outside its table",
                     "keep the indices within the table, or export with a larger one");
    }
    for (const Diagnostic& error : found.all()) {
      if (error.name != checks::kIndexOutOfRange.name) continue;
      for (const auto& [node, derivation] : suspects_) {
        const Place place = PlaceOf(model_, node);
        if (place.node_index != error.place.node_index || place.value != error.place.value)
          continue;
        fails |= Report(node, filling, error.message, error.help);
      }
    }
    return fails;
  }

  bool Report(NodeId node, const Filling& filling, std::string_view fault, std::string help) {
    const auto suspect = suspects_.find(node);
    if (suspect == suspects_.end()) return false;
    std::vector<std::string> data;
    for (const ValueId input : suspect->second.inputs) {
      data.push_back(fmt::format("`{}` is all {}", model_.values[input].name, filling.at(input)));
    }
    Diagnostic diagnostic = TypedDiagnosticAt(
        compilation_, node, fmt::format("when {}, {}", JoinWords(data, "and"), fault),
        std::move(help));
    if (suspect->second.counted) {
      diagnostic.notes.emplace_back(
          "the indices are counted from the data, so padded inputs may run");
    }
    findings_.Report(
        AllPromised(suspect->second) ? checks::kElementOutOfRange : checks::kPositionOutOfRange,
        std::move(diagnostic));
    return true;
  }

  const Compilation& compilation_;
  const Model& model_;
  Findings& findings_;
  std::map<NodeId, Derivation> suspects_;
};

}  // namespace

void CheckComputedIndices(const Compilation& compilation, Findings& findings) {
  const auto& uses = compilation.certain().index_uses;
  const bool counts =
      std::ranges::any_of(compilation.model.ops, [](const Op& op) { return op.name == "CumSum"; });
  const bool promises = std::ranges::any_of(
      compilation.spec.inputs, [](const auto& entry) { return entry.second.elements.has_value(); });
  if ((counts || promises) && !uses.empty() && !uses.front().at.empty()) {
    IndexProbe(compilation, findings).Run();
  }
}

}  // namespace bbc::core
