#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/dialect.h"
#include "slots/validate/checks.h"

namespace bbc::core {
namespace {

// None if the value may be anything, or arrives undecoded.
TypeId TypeOnWire(const Compilation& compilation, ValueId value) {
  const SolvedValue& solved = compilation.solution.values[value];
  const TypeNode& type = compilation.lattice[solved.type];
  return solved.poisoned || type.abstract || type.id == "bytes" ? TypeId() : solved.type;
}

void CompareWithSent(const Compilation& compilation, NodeId node, ValueId sent,
                     Findings& findings) {
  const Model& model = compilation.model;
  const TypeId received_type = TypeOnWire(compilation, model.nodes[node].outputs.front());
  const TypeId sent_type = TypeOnWire(compilation, sent);
  if (!received_type || !sent_type || received_type == sent_type) return;
  findings.Report(
      checks::kTypeMismatch,
      DiagnosticAt(model, node,
                   fmt::format("`{}` is sent as {}, and received as {}", model.values[sent].name,
                               compilation.lattice.ShortName(sent_type),
                               compilation.lattice.ShortName(received_type)),
                   "bind both peers to one storage type, or put a codec between them"));
}

}  // namespace

void CheckReceivedTypes(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  for (const BodyId body : model.bodies.ids()) {
    absl::flat_hash_map<std::string_view, ValueId> by_name;  // Filled at the first Recv.
    for (const NodeId id : model.bodies[body].nodes) {
      const Node& node = model.nodes[id];
      const Op& op = model.ops[node.op];
      if (op.domain != dialect::kWireDomain || op.name != "Recv") continue;
      const auto sent_name = FindMetadata(node.metadata, dialect::kSentValueKey);
      if (!sent_name || node.outputs.empty() || !node.outputs.front()) continue;
      if (by_name.empty()) {
        for (const ValueId value : model.bodies[body].values) {
          by_name.emplace(model.values[value].name, value);
        }
      }
      if (const auto sent = by_name.find(*sent_name); sent != by_name.end()) {
        CompareWithSent(compilation, id, sent->second, findings);
      }
    }
  }
}

}  // namespace bbc::core
