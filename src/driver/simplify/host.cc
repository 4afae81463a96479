#include "driver/simplify/host.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "fmt/format.h"
#include "onnx/rebuild.h"
#include "ops/kernels.h"

namespace bbc::core {
namespace {

// An op must also run in ONNX Runtime, where a model is tried whatever its target.
bool TargetRuns(const Target& target, const Lattice& lattice, const Op& op, ElementType type) {
  const auto names_op = [&](const std::string& listed) {
    return listed == op.name || listed == fmt::format("ai.onnx.{}", op.name);
  };
  const auto names_type = [&](const std::string& listed) {
    const TypeId found = lattice.Find(listed);
    return found && lattice.Leaves(found).Contains(TensorType(type));
  };
  const Release release = ParseRuntime(target.runtime).value_or(NewestRelease());
  // Past the release's newest opset it runs nothing, so its newest kernels stand for later ones.
  const int opset = std::min(op.opset, NewestOpset(release, "").value_or(op.opset));
  return (!target.ops || std::ranges::any_of(*target.ops, names_op)) &&
         (!target.types || std::ranges::any_of(*target.types, names_type)) &&
         RunsOp(release, "", op.name, opset, type);
}

// A weight of a type from the bindings only looks like the tensor that carries it.
void PinCustomWeights(const Model& model, const Solution& solution, std::vector<ValueId>& pinned) {
  for (const Graph& graph : model.graphs) {
    for (const ValueId weight : graph.weights) {
      const SolvedValue& solved = solution.values[weight];
      if (!solved.unreached && ElementOf(solved.type) == ElementType::kUndefined) {
        pinned.push_back(weight);
      }
    }
  }
}

// Sizes that data decides are named by their order, and a promise must stay with its size.
void PinPromisedSelections(const Compilation& compilation, const Solution& solution,
                           std::vector<ValueId>& pinned) {
  if (PromisesAboutData(compilation.spec, compilation.solution).empty()) return;
  for (const auto& [symbol, node] : solution.data_origins) {
    std::ranges::copy_if(compilation.model.nodes[node].outputs, std::back_inserter(pinned),
                         &ValueId::operator bool);
  }
}

}  // namespace

RewriteHost HostFor(const Compilation& compilation, const Solution& solution) {
  const Model& model = compilation.model;
  const Target target = compilation.spec.target.value_or(Target());
  using Answers = std::map<std::tuple<std::string_view, int, ElementType>, bool>;
  RewriteHost host{
      .read = [&model](TensorId tensor) { return ReadDense(model, tensor); },
      .runs =
          [target, &compilation, answers = Answers()](const Op& op, ElementType type) mutable {
            const auto [answer, is_new] = answers.try_emplace({op.name, op.opset, type});
            if (is_new) answer->second = TargetRuns(target, compilation.lattice, op, type);
            return answer->second;
          },
      .broadcasts = target.broadcast,
      .promised = BoundRanges(compilation.spec, solution),
      .pinned = AnnotatedValues(model)};
  std::erase_if(host.promised, [](Cond range) { return StageOf(range) != DimStage::kInput; });
  PinCustomWeights(model, solution, host.pinned);
  PinPromisedSelections(compilation, solution, host.pinned);
  return host;
}

}  // namespace bbc::core
