#include "driver/simplify/host.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "compilation/bind_inputs.h"
#include "driver/simplify/pins.h"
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
      .pinned = ValuesToPin(compilation, solution)};
  std::erase_if(host.promised, [](Cond range) { return StageOf(range) != DimStage::kInput; });
  return host;
}

}  // namespace bbc::core
