#include "check/target/target_report.h"

#include <utility>

#include "compilation/typed_diagnostic.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

std::string_view HelpForUnchecked(const Model& model, ValueId value) {
  if (!model.conventions.has_shapes) {
    return "a recording has only the types that its slots give it, and no shapes: bind each port, "
           "and limit only `ops` and `types`";
  }
  if (model.graphs[model.values[value].graph].body != model.main) {
    return "if the calls of this function differ, inline it; else describe the op that the value "
           "comes from under `ops`";
  }
  return "describe the op that it comes from under `ops`, or the input under `inputs`";
}

}  // namespace

TargetReport::TargetReport(const Compilation& compilation, std::string label, Findings& findings)
    : compilation_(compilation), label_(std::move(label)), findings_(findings) {}

bool TargetReport::IsSilent(ValueId value) const {
  const Solution& solution = compilation_.solution;
  return !value || solution.values[value].poisoned || solution.values[value].unreached;
}

void TargetReport::Refuse(const Check& check, std::string_view cause, TargetSite site,
                          absl::FunctionRef<TargetRefusal()> why) {
  findings_.ReportOnce(check, fmt::format("{}/{}", label_, cause), [&] {
    const auto [message, help] = why();
    return site.node ? TypedDiagnosticAt(compilation_, site.node, message, help)
                     : TypedDiagnosticAt(compilation_, site.value, message, help);
  });
}

void TargetReport::CannotTell(std::string_view property, TargetSite site) {
  const Model& model = compilation_.model;
  Refuse(checks::kTargetUnchecked, property, site, [&] {
    return TargetRefusal{fmt::format("the {} of `{}` is unknown, so it may not fit {}", property,
                                     model.values[site.value].name, label_),
                         std::string(HelpForUnchecked(model, site.value))};
  });
}

}  // namespace bbc::core
