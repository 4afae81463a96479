#include "bbc/report.h"

#include "base/text.h"
#include "bbc/version.h"
#include "diag/catalogue.h"
#include "diag/remark_names.h"
#include "report/chain.h"
#include "report/diagnostics.h"
#include "report/escape.h"
#include "report/inspection.h"
#include "report/remarks.h"
#include "report/rule_list.h"

namespace bbc {

std::vector<CatalogueEntry> Catalogue() {
  std::vector<CatalogueEntry> entries;
  for (const core::Check* check : core::AllChecks()) {
    entries.push_back({.name = check->name,
                       .level = check->level,
                       .summary = check->summary,
                       .explanation = check->explanation});
  }
  return entries;
}

std::vector<Remark> RemarkVocabulary() {
  std::vector<Remark> remarks;
  remarks.reserve(core::remarks::kAll.size());
  for (const core::RemarkName* name : core::remarks::kAll) {
    remarks.push_back(
        {.pass = std::string(name->pass), .kind = name->kind, .name = std::string(name->name)});
  }
  return remarks;
}

std::string Render(std::span<const Diagnostic> diagnostics, Format format) {
  switch (format) {
    case Format::kJson:
      return core::DiagnosticsAsJson(diagnostics);
    case Format::kSarif:
      return core::DiagnosticsAsSarif(diagnostics, GetVersions().bbc);
    case Format::kGithub:
      return core::DiagnosticsAsWorkflowCommands(diagnostics);
    default:
      return core::DiagnosticsAsText(diagnostics, format == Format::kColourText);
  }
}

std::string Render(const Remark& remark, Format format) {
  return format == Format::kJson ? core::RemarkAsJson(remark) : core::RemarkAsText(remark);
}

std::string Render(std::span<const ChainLink> chain, Format format) {
  if (format == Format::kMermaid) return core::ChainAsMermaid(chain);
  return format == Format::kJson ? core::ChainAsJson(chain) : core::ChainAsText(chain);
}

std::string Render(std::span<const CatalogueEntry> entries, Format format) {
  return format == Format::kJson ? core::CatalogueAsJson(entries) : core::CatalogueAsText(entries);
}

std::string RenderInspection(const Result& result, Format format) {
  core::InspectionPage page{.signature = result.signature(),
                            .requirements = result.requirements(),
                            .assumptions = result.assumptions(),
                            .inspection = result.Inspect(),
                            .weight_bytes = result.weight_bytes()};
  page.peak = result.AtSizes(page.inspection.sample_sizes).peak_memory();
  return format == Format::kJson ? core::InspectionAsJson(page, result.diagnostics())
                                 : core::InspectionAsText(page);
}

std::string Escape(std::string_view text) { return core::Printable(text); }

std::string Suggest(std::string_view name, std::span<const std::string_view> candidates) {
  return core::SuggestName(name, candidates);
}

}  // namespace bbc
