#include "check/runtime/quirk.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "diag/checks/targets.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

bool HasQuirk(Release release, const Quirk& quirk) {
  return release >= quirk.first && release <= quirk.last;
}

bool Applies(const Quirk& quirk, const QuirkSite& site) {
  const auto is_reference = [](const Attribute& each) { return !each.reference.empty(); };
  if (std::ranges::any_of(site.node().attributes, is_reference) || !quirk.applies(site)) {
    return false;
  }
  // A kernel with nothing to compute may return before its checks.
  return quirk.stage != QuirkStage::kRun || !site.IsEmpty(Out(0));
}

void RefuseQuirk(const Quirk& quirk, const Model& model, const NodeGroup& group,
                 const LoadedNode& node, Release release, RefusalSink refuse) {
  const Op& op = model.ops[group.op];
  const bool certain =
      quirk.stage == QuirkStage::kLoad || (quirk.stage == QuirkStage::kRun && !node.conditional);
  const std::string what = fmt::format("{} {}", op.name, quirk.what);
  const auto explain = [&] {
    const std::string runtime = RuntimeName(release);
    const auto serves = [&](Release other) {
      return !HasQuirk(other, quirk) && model.ir_version <= NewestIrVersion(other) &&
             group.opset <= NewestOpset(other, op.domain).value_or(0) &&
             RuntimeOp(other, op.domain, op.name, group.opset).Takes(group.types);
    };
    const bool optimiser = quirk.stage == QuirkStage::kOptimiser;
    return TargetRefusal{
        optimiser ? fmt::format("the default optimiser of {} fails on {}", runtime, what)
                  : fmt::format("{} cannot {} {}", runtime,
                                quirk.stage == QuirkStage::kLoad ? "load" : "run", what),
        Alternatives({std::string(quirk.help), AdviseRelease(release, serves),
                      optimiser ? "set `graph_optimization_level` to ORT_DISABLE_ALL" : ""})};
  };
  refuse({certain ? checks::kTargetRefuses : checks::kTargetMayFail, what, {node.id}, explain});
}

}  // namespace

std::span<const std::int64_t> QuirkSite::Ints(std::string_view name) const {
  const Attribute* attribute = FindAttribute(node_.attributes, name);
  return attribute == nullptr ? std::span<const std::int64_t>() : attribute->ints;
}

std::int64_t QuirkSite::Int(std::string_view name, std::int64_t fallback) const {
  if (FindAttribute(node_.attributes, name) == nullptr) return fallback;
  return Ints(name).empty() ? 0 : Ints(name)[0];
}

std::string_view QuirkSite::String(std::string_view name) const {
  const Attribute* attribute = FindAttribute(node_.attributes, name);
  return attribute == nullptr || attribute->strings.empty() ? "" : attribute->strings[0];
}

ValueId QuirkSite::ValueAt(Port port) const {
  const std::span<const ValueId> values = port.output ? node_.outputs : node_.inputs;
  return port.index < std::ssize(values) ? values[port.index] : ValueId();
}

ElementType QuirkSite::TypeOf(Port port) const {
  const std::vector<PortType>& ports = port.output ? group_.types.outputs : group_.types.inputs;
  return port.index < std::ssize(ports) ? ports[port.index].element : ElementType::kUndefined;
}

const Shape& QuirkSite::ShapeOf(Port port) const {
  const Solution& solution = subject_.compilation.certain();
  const ValueId value = ValueAt(port);
  return (value ? solution.values[value].fact : solution.facts->unknown())->shape;
}

bool QuirkSite::HasSeveral(int input) const {
  return std::ranges::any_of(ShapeOf(In(input)).dims(),
                             [](Dim size) { return size.constant() > 1; });
}

bool QuirkSite::IsEmpty(Port port) const {
  return std::ranges::count(ShapeOf(port).dims(), Dim(0)) > 0;
}

std::vector<Element> QuirkSite::StoredElements(int input) const {
  return subject_.optimiser.StoredElements(ValueAt(In(input)));
}

const Node* QuirkSite::FusedWith(const Node& reader, int input, std::string_view op) const {
  const ValueId value = input < std::ssize(reader.inputs) ? reader.inputs[input] : ValueId();
  const NodeId producer = value ? model().values[value].producer : NodeId();
  if (!producer || !model().OpOf(producer).standard() || model().OpOf(producer).name != op ||
      model().nodes[producer].graph != reader.graph || !subject_.optimiser.OnlyReader(value)) {
    return nullptr;
  }
  return &model().nodes[producer];
}

void FindQuirks(const RuntimeSubject& subject, Release release, RefusalSink refuse) {
  const Model& model = subject.compilation.model;
  for (const NodeGroup& group : subject.groups) {
    const Op& op = model.ops[group.op];
    const std::string word = fmt::format(" {} ", QualifiedName(op));
    for (const Quirk& quirk : Quirks()) {
      if (!HasQuirk(release, quirk) || !absl::StrContains(quirk.ops, word)) continue;
      for (const LoadedNode& node : group.nodes) {
        if (!Applies(quirk, {subject, group, node.id}) || subject.MayDrop(node, release)) continue;
        // Without a kernel, that is the finding.
        if (!RuntimeOp(release, op.domain, op.name, group.opset).Takes(group.types)) break;
        RefuseQuirk(quirk, model, group, node, release, refuse);
      }
    }
  }
}

}  // namespace bbc::core
