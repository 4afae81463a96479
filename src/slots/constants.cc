#include "slots/constants.h"

#include <string>

#include "compilation/wording.h"
#include "diag/checks/slots.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/backend_ports.h"

namespace bbc::core {

std::vector<RetypedConstant> RetypedConstants(const Compilation& compilation) {
  const Model& model = compilation.model;
  std::vector<RetypedConstant> retyped;
  for (const UsedSlot& slot : compilation.slots.used) {
    if (slot.role != Role::kBackend || slot.binding == kNoBinding) continue;
    for (const NodeId node : slot.nodes) {
      const TensorId tensor = AbstractConstantOf(model, node);
      const auto& outputs = model.nodes[node].outputs;
      if (!tensor || outputs.empty() || !outputs.front()) continue;
      const SolvedValue& solved = compilation.solution.values[outputs.front()];
      if (solved.poisoned || compilation.lattice[solved.type].abstract) continue;
      if (solved.type == TensorType(model.tensors[tensor].element)) continue;
      retyped.push_back(
          {.node = node, .tensor = tensor, .type = solved.type, .binding = slot.binding});
    }
  }
  return retyped;
}

void CheckConstantsFit(const Compilation& compilation, Findings& findings) {
  for (const RetypedConstant& constant : RetypedConstants(compilation)) {
    const Model& model = compilation.model;
    const auto misfit =
        model.storage->FirstMisfit(model.tensors[constant.tensor], ElementOf(constant.type));
    if (!misfit) continue;
    const std::string why = fmt::format("holds {}, which cannot become {}", *misfit,
                                        compilation.lattice.ShortName(constant.type));
    findings.ReportOnce(checks::kConstantDoesNotFit, why, [&] {
      return DiagnosticAt(model, constant.node,
                          fmt::format("{} {}", NameNode(model, constant.node), why),
                          fmt::format("bind {} to a type that holds it, or change the constant",
                                      NameBinding(compilation.spec.slots[constant.binding])));
    });
  }
}

}  // namespace bbc::core
