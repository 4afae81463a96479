#include "onnx/loader/faults.h"

#include <utility>

#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr int kMostCausesShown = 50;

Diagnostic DiagnosticAtSite(const Model& model, const FaultSite& site) {
  if (const auto* node = std::get_if<NodeId>(&site)) return DiagnosticAt(model, *node, "", "");
  if (const auto* value = std::get_if<ValueId>(&site)) return {.place = PlaceOf(model, *value)};
  if (const auto* body = std::get_if<BodyId>(&site)) return {.place = PlaceOf(model, *body)};
  return {.place = {.file = model.file}};
}

}  // namespace

void LoadFaults::Add(const Check& check, FaultSite site, std::string_view cause,
                     absl::FunctionRef<FaultText()> describe) {
  int& causes = causes_[&check];
  held_.ReportOnce(check, causes < kMostCausesShown ? cause : "the rest", [&] {
    FaultText text = describe();
    return Diagnostic{.message = std::move(text.message),
                      .notes = std::move(text.notes),
                      .help = std::move(text.help)};
  });
  if (held_.all().size() == origins_.size()) return;
  ++causes;
  origins_.push_back({.check = &check, .site = site});
}

void LoadFaults::Deliver(const Model& model, Findings& findings) && {
  std::vector<Diagnostic> held = std::move(held_).Take();
  for (std::size_t i = 0; i < held.size(); ++i) {
    Diagnostic located = DiagnosticAtSite(model, origins_[i].site);
    held[i].place = std::move(located.place);
    held[i].excerpt = std::move(located.excerpt);
    held[i].from = std::move(located.from);
    findings.Report(*origins_[i].check, std::move(held[i]));
  }
}

}  // namespace bbc::core
