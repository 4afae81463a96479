#include "bbc/report.h"

#include <algorithm>

#include "base/text.h"
#include "bbc/diff.h"
#include "bbc/outcome.h"
#include "bbc/version.h"
#include "diag/catalogue.h"
#include "diag/remark_names.h"
#include "driver/api/inspection_page.h"
#include "driver/api/model_state.h"
#include "report/chain.h"
#include "report/diagnostics.h"
#include "report/difference.h"
#include "report/escape.h"
#include "report/inspection.h"
#include "report/outcome.h"
#include "report/planning.h"
#include "report/remarks.h"
#include "report/rule_list.h"
#include "report/trtexec.h"

namespace bbc {
namespace {

// These functions have no diagnostics to report a lack of memory in.
template <typename Make>
auto EmptyIfItThrows(const Make& make) noexcept {
  try {
    return make();
  } catch (...) {
    return decltype(make())();
  }
}

}  // namespace

std::vector<CatalogueEntry> Catalogue() {
  return EmptyIfItThrows([] {
    std::vector<CatalogueEntry> entries;
    for (const core::Check* check : core::AllChecks()) {
      entries.push_back({.name = check->name,
                         .level = check->level,
                         .summary = check->summary,
                         .explanation = check->explanation});
    }
    return entries;
  });
}

std::vector<Remark> RemarkVocabulary() {
  return EmptyIfItThrows([] {
    std::vector<Remark> remarks;
    remarks.reserve(core::remarks::kAll.size());
    for (const core::RemarkName* name : core::remarks::kAll) {
      remarks.push_back(
          {.pass = std::string(name->pass), .kind = name->kind, .name = std::string(name->name)});
    }
    return remarks;
  });
}

std::string Render(std::span<const Diagnostic> diagnostics, Format format) {
  return EmptyIfItThrows([&] {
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
  });
}

std::string Render(const Remark& remark, Format format) {
  return EmptyIfItThrows([&] {
    return format == Format::kJson ? core::RemarkAsJson(remark) : core::RemarkAsText(remark);
  });
}

std::string Render(std::span<const ChainLink> chain, Format format) {
  return EmptyIfItThrows([&] {
    if (format == Format::kMermaid) return core::ChainAsMermaid(chain);
    return format == Format::kJson ? core::ChainAsJson(chain) : core::ChainAsText(chain);
  });
}

std::string Render(std::span<const CatalogueEntry> entries, Format format) {
  return EmptyIfItThrows([&] {
    return format == Format::kJson ? core::CatalogueAsJson(entries)
                                   : core::CatalogueAsText(entries);
  });
}

std::string RenderInspection(const Result& result, Format format, const InspectOptions& options) {
  return EmptyIfItThrows([&] {
    core::InspectionPage page{.signature = result.signature(),
                              .stored_bindings = result.stored_bindings(),
                              .requirements = result.requirements(),
                              .assumptions = result.assumptions(),
                              .inspection = result.Inspect(),
                              .weight_bytes = result.weight_bytes(),
                              .has_errors = !result.ok()};
    core::MeasureForPage(
        result, {.values = options.values, .cost = options.cost || format == Format::kJson}, page);
    return format == Format::kJson ? core::InspectionAsJson(page, result.diagnostics())
                                   : core::InspectionAsText(page);
  });
}

std::string Render(const Cost& cost, Format format) {
  return EmptyIfItThrows([&] {
    return format == Format::kJson ? core::JsonDocument(core::CostJson(cost))
                                   : core::CostAsText(cost);
  });
}

std::string Render(const ArenaPlan& plan, Format format) {
  return EmptyIfItThrows([&] {
    if (format != Format::kJson) return core::Table(core::ArenaRows(plan), "");
    core::Json json = core::Json::object();
    core::AddPlanJson(plan, json);
    return core::JsonDocument(json);
  });
}

std::string RenderForTrtexec(const ShapeProfile& profile) {
  return EmptyIfItThrows([&] { return core::ProfileAsTrtexecFlags(profile); });
}

Status StatusOf(std::span<const Diagnostic> diagnostics, bool deny_warnings) {
  const bool denied = deny_warnings && !diagnostics.empty();
  return std::max(StatusOf(diagnostics), denied ? Status::kErrors : Status::kOk);
}

Outcome OutcomeOf(const Result& result, const std::string& model, bool deny_warnings) {
  Outcome outcome = EmptyIfItThrows([&] {
    Outcome made{.model = model,
                 .diagnostics = result.diagnostics(),
                 .requirements = result.requirements(),
                 .assumptions = result.assumptions(),
                 .stored_bindings = result.stored_bindings(),
                 .simplification = result.simplification()};
    if (const core::ModelState* state = core::ModelState::Of(result)) made.notes = state->notes;
    for (Diagnostic& diagnostic : made.diagnostics) {
      if (diagnostic.place.file.empty()) diagnostic.place.file = model;
    }
    return made;
  });
  outcome.status = StatusOf(result.diagnostics(), deny_warnings);
  return outcome;
}

std::string RenderSummary(const Outcome& outcome) {
  return EmptyIfItThrows([&] { return core::OutcomeAsText(outcome); });
}

std::string RenderTally(std::span<const Diagnostic> general, std::span<const Outcome> outcomes) {
  if (outcomes.empty() && StatusOf(general) != Status::kOk) return "";
  return EmptyIfItThrows([&] { return core::TallyAsText(outcomes); });
}

std::string Render(std::span<const Diagnostic> general, std::span<const Outcome> outcomes,
                   Format format) {
  return EmptyIfItThrows([&] {
    if (format == Format::kText || format == Format::kColourText) {
      std::string text = Render(general, format);
      for (const Outcome& outcome : outcomes)
        text += Render(outcome.diagnostics, format) + RenderSummary(outcome);
      return text;
    }
    std::vector<Diagnostic> all(general.begin(), general.end());
    for (const Outcome& outcome : outcomes) {
      all.insert(all.end(), outcome.diagnostics.begin(), outcome.diagnostics.end());
    }
    return format == Format::kJson ? core::OutcomesAsJson(all, outcomes) : Render(all, format);
  });
}

std::string Render(const Difference& difference, Format format) {
  return EmptyIfItThrows([&] {
    return format == Format::kJson ? core::DifferenceAsJson(difference)
                                   : core::DifferenceAsText(difference);
  });
}

std::string Escape(std::string_view text) {
  return EmptyIfItThrows([&] { return core::Printable(text); });
}

std::string Suggest(std::string_view name, std::span<const std::string_view> candidates) {
  return EmptyIfItThrows([&] { return core::SuggestName(name, candidates); });
}

}  // namespace bbc
