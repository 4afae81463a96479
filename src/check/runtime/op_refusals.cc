// What the tables say: ops that a release lacks, knows otherwise, or has no kernel for.

#include <algorithm>
#include <string>

#include "base/text.h"
#include "check/runtime/cast_advice.h"
#include "check/runtime/refusal.h"
#include "diag/checks/bindings.h"
#include "diag/checks/targets.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// The user says that the runtime has such an op, or other components run it. A rule of bbc's own,
// as for ONNX Runtime Extensions, says nothing of what is installed.
bool IsDescribed(const Compilation& compilation, const Op& op) {
  return !op.standard() &&
         (compilation.rules.IsPatched(op) || compilation.rules.IsValuePreserving(op) ||
          compilation.model.conventions.IsHostDomain(op.domain));
}

// What the node has, or lacks, that the release's form of the op refuses; empty if it fits.
std::string MisfitOf(const Node& node, const Schema& schema) {
  for (const Attribute& attribute : node.attributes) {
    if (schema.any_attributes || attribute.name.starts_with("__") || !attribute.reference.empty() ||
        std::ranges::count(schema.attributes, attribute.name, &AttributeSchema::name) > 0) {
      continue;
    }
    return fmt::format("with the attribute `{}`", attribute.name);
  }
  for (const AttributeSchema& formal : schema.attributes) {
    if (!formal.required || FindAttribute(node.attributes, formal.name) != nullptr) continue;
    return fmt::format("without the attribute `{}`", formal.name);
  }
  const std::int64_t inputs = std::ssize(node.inputs);
  const std::int64_t outputs = std::ssize(node.outputs);
  if (inputs < schema.min_inputs || inputs > schema.max_inputs) {
    return "with " + Counted(inputs, "input");
  }
  if (outputs < schema.min_outputs || outputs > schema.max_outputs) {
    return "with " + Counted(outputs, "output");
  }
  for (std::size_t i = 0; i < std::min(node.inputs.size(), schema.inputs.size()); ++i) {
    const PortSchema& formal = schema.inputs[i];
    if (node.inputs[i] || formal.optional || formal.variadic) continue;
    return fmt::format("without the input `{}`", formal.name);
  }
  return "";
}

class GroupJudge {
 public:
  GroupJudge(const RuntimeSubject& subject, const NodeGroup& group, Release release)
      : subject_(subject),
        model_(subject.compilation.model),
        group_(group),
        op_(model_.ops[group.op]),
        name_(QualifiedName(op_)),
        release_(release),
        runtime_op_(OpIn(release)) {}

  void Judge(RefusalSink refuse) const {
    // Past the release's newest opset, that is the finding.
    if (group_.opset > NewestOpset(release_, op_.domain).value_or(group_.opset)) return;
    if (!runtime_op_.implemented() && IsDescribed(subject_.compilation, op_)) return;
    const bool has_kernel = runtime_op_.Takes(group_.types);
    bool bare_node_fits = false;  // The nodes of a group differ in their attributes alone.
    for (const LoadedNode& node : group_.nodes) {
      const bool is_bare = model_.nodes[node.id].attributes.empty();
      if (is_bare && bare_node_fits) continue;
      if (!runtime_op_.exists()) {
        refuse({checks::kTargetOp, name_, {node.id}, [&] { return MissingOp(node.id); }});
      } else if (const std::string misfit = MisfitOf(model_.nodes[node.id], *runtime_op_.schema());
                 !misfit.empty()) {
        refuse({checks::kTargetOp, fmt::format("{} {}", name_, misfit), {node.id}, [&] {
                  return Misfit(node.id, misfit);
                }});
      } else if (has_kernel) {
        bare_node_fits |= is_bare;
      } else if (!subject_.MayDrop(node, release_)) {
        RefuseKernel(node.id, refuse);
      }
    }
  }

 private:
  // A recording imports no opsets.
  RuntimeOp OpIn(Release release, int opset = 0) const {
    if (opset == 0) opset = group_.opset;
    if (opset == 0) opset = NewestOpset(release, op_.domain).value_or(1);
    return {release, op_.domain, op_.name, opset};
  }

  bool Loads(NodeId node, Release release, int opset) const {
    const RuntimeOp op = OpIn(release, opset);
    return opset <= NewestOpset(release, op_.domain).value_or(0) && op.Takes(group_.types) &&
           MisfitOf(model_.nodes[node], *op.schema()).empty();
  }

  std::string OtherRelease(NodeId node) const {
    return AdviseRelease(release_, [&](Release other) { return Loads(node, other, group_.opset); });
  }

  // An exporter writes the node as that opset wants it, so only the types need to fit.
  std::string OtherOpset() const {
    const int newest = op_.standard() ? NewestOpset(release_, op_.domain).value_or(0) : 0;
    for (int distance = 1; distance < newest && group_.opset > 0; ++distance) {
      for (const int opset : {group_.opset + distance, group_.opset - distance}) {
        if (opset < 1 || opset > newest || !OpIn(release_, opset).Takes(group_.types)) continue;
        return fmt::format("export at opset {}", opset);
      }
    }
    return "";
  }

  TargetRefusal MissingOp(NodeId node) const {
    if (runtime_op_.schema() != nullptr) {
      return {fmt::format("{} refuses `{}`, which is deprecated since opset {}",
                          RuntimeName(release_), name_, runtime_op_.schema()->since_version),
              Alternatives({"replace it with its successor", OtherOpset()})};
    }
    return {fmt::format("{} has no op `{}`", RuntimeName(release_), name_),
            Alternatives(
                {"export the model without it", OtherRelease(node),
                 op_.standard()
                     ? ""
                     : "if you register it as a custom op, describe it under `ops` in spec.json"})};
  }

  TargetRefusal Misfit(NodeId node, std::string_view misfit) const {
    return {fmt::format("{} does not take `{}` {}", RuntimeName(release_), name_, misfit),
            Alternatives({"export the model with the tools of that release", OtherRelease(node)})};
  }

  void RefuseKernel(NodeId node, RefusalSink refuse) const {
    const bool by_type = runtime_op_.implemented();
    const std::string what =
        by_type
            ? fmt::format("{} on {}", name_, KernelTypesText(*runtime_op_.schema(), group_.types))
            : name_;
    const auto explain = [&] {
      const std::string other_opset = OtherOpset();
      const std::string cast = by_type ? AdviseCast(model_, node, runtime_op_, group_.types) : "";
      const std::string help = Alternatives({cast, other_opset, OtherRelease(node)});
      return TargetRefusal{
          fmt::format("{} has no CPU kernel for {}{}", RuntimeName(release_), what,
                      other_opset.empty() ? "" : fmt::format(" at opset {}", group_.opset)),
          help.empty() ? "export the model without it, or run it on another provider" : help};
    };
    refuse({by_type ? checks::kTargetType : checks::kTargetOp, what, {node}, explain});
  }

  const RuntimeSubject& subject_;
  const Model& model_;
  const NodeGroup& group_;
  const Op& op_;
  std::string name_;
  Release release_;
  RuntimeOp runtime_op_;
};

}  // namespace

void FindOpRefusals(const RuntimeSubject& subject, Release release, RefusalSink refuse) {
  for (const NodeGroup& group : subject.groups) GroupJudge(subject, group, release).Judge(refuse);
}

}  // namespace bbc::core
