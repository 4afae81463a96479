// What an earlier node already gives, or gives more cheaply.

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "base/limits.h"
#include "rewrite/patterns.h"
#include "rewrite/repeats.h"
#include "rewrite/sizes/size_builder.h"
#include "rewrite/sizes/size_index.h"

namespace bbc::core::rewrite {

Outcome RepeatedNode(const Site& site) {
  const NodeId first = site.scene().repeats.Find(site.id());
  if (!first) return {};
  if (site.IsQuantized()) return Missed{"runtimes fuse it with its quantisation ops"};
  Patch patch = site.NewPatch();
  patch.results = site.draft().nodes[first].outputs;
  return patch;
}

Outcome RepeatedSize(const Site& site) {
  if (!site.node().removable || site.IsConstant(site.Out())) return {};
  Patch patch = site.NewPatch();
  for (const ValueId output : site.node().outputs) {
    patch.results.emplace_back();
    if (!output || !site.draft().IsAlive(output)) continue;
    const std::optional<std::vector<Element>> formulas = FormulasOf(site, output);
    if (!formulas) return {};
    patch.results.back() = site.scene().sizes.FindTensor(site.node().graph, site.TypeOf(output),
                                                         site.ShapeOf(output), *formulas);
    if (!patch.results.back()) return {};
  }
  return patch;
}

Outcome CheaperSize(const Site& site) {
  const ValueId output = site.Out();
  const ElementType type = site.TypeOf(output);
  if (!IsInteger(type) || site.ShapeOf(output).rank() > 1 || !site.node().removable ||
      !site.ReadsOnlyFirstOutput() || site.IsConstant(output) || !FormulasOf(site, output)) {
    return {};
  }
  const Dims elements = site.Elements(output).value_or(Dims());
  if (std::ssize(elements) > std::int64_t{2} * kMaxRank || Shape(elements).Static()) return {};

  Lateness earliest;
  for (const ValueId input : site.node().inputs) {
    earliest = std::max(earliest, site.scene().sizes.LatenessOf(input));
  }
  ++earliest.depth;
  Outcome best;
  int most = 0;
  for (const auto from : {SizeBuilder::From::kShapes, SizeBuilder::From::kSizes}) {
    Patch patch = site.NewPatch();
    SizeBuilder builder(site, patch, from);
    ValueId built = builder.Build(elements, site.ShapeOf(output).rank() == 0);
    if (built && type != ElementType::kI64) {
      built = patch.AddNode({.op = "Cast",
                             .inputs = {built},
                             .attributes = {IntAttribute::Single("to", static_cast<int>(type))}},
                            type);
    }
    if (!patch.IsNew(built)) continue;
    const Lateness lateness = builder.LatenessOf(built);
    patch = site.Giving(built, std::move(patch));
    const int gain = site.Gain(patch);
    if (gain < most || (gain == most && lateness >= earliest)) continue;
    most = gain;
    earliest = lateness;
    best = std::move(patch);
  }
  return best;
}

}  // namespace bbc::core::rewrite
