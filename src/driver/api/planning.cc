#include "driver/api/planning.h"

#include <mutex>
#include <utility>
#include <vector>

#include "artifact/files/write_picture.h"
#include "bbc/report.h"
#include "bbc/result.h"
#include "diag/checks/planning.h"
#include "query/memory/arena.h"
#include "report/plot.h"

namespace bbc {
namespace core {
namespace {

// Empty if not even the copy of `out-of-memory` fits.
std::vector<Diagnostic> CopyOfLog(const DiagnosticLog* log) noexcept {
  try {
    return log != nullptr ? log->all() : OutOfMemoryDiagnostics();
  } catch (...) {
    return {};
  }
}

std::string PlotOf(const TypedModel& model, const ArenaPlan& plan) {
  if (!plan.ok() || plan.values.size() != model.value_count()) return "";
  std::vector<PlottedBuffer> plotted;
  for (const Buffer& buffer : model.buffers()) {
    const Placement& placement = plan.values[buffer.root];
    if (placement.home != Home::kArena || placement.bytes == 0) continue;
    bbc::Value root = model.value(buffer.root).value_or(bbc::Value());
    plotted.push_back({.name = std::move(root.name),
                       .type = std::move(root.text),
                       .op = std::move(root.place.op),
                       .first_step = buffer.first_step,
                       .last_step = buffer.last_step,
                       .offset = placement.offset,
                       .bytes = placement.bytes});
  }
  return ArenaAsSvg(plan, std::move(plotted));
}

}  // namespace

ArenaPlan MakePlan(ModelState* state, const DiagnosticLog* log, const InputSizes* sizes,
                   std::uint64_t alignment) {
  if (log == nullptr || !log->ok() || !state->compilation) return {.diagnostics = CopyOfLog(log)};
  const Compilation& compilation = *state->compilation;
  const std::scoped_lock lock(state->mutex);
  ArenaPlan plan;
  DiagnosticLog own;
  own.Run([&](Findings& findings) {
    plan = PlanArenaOf(compilation, state->Layout(compilation), sizes, alignment, findings);
  });
  if (!own.ok()) plan = {};
  plan.diagnostics = CopyOfLog(&own);
  return plan;
}

ArenaPlan WidestPlan(const TypedModel& model, const SizedModel& sample) {
  ArenaPlan widest = model.PlanArena();
  if (widest.ok()) return widest;
  ArenaPlan plan = sample.PlanArena();
  if (!plan.ok()) return plan;
  for (Diagnostic& reason : widest.diagnostics) {
    if (reason.level != Level::kError) continue;
    reason.level = Level::kWarning;
    plan.diagnostics.push_back(std::move(reason));
  }
  return plan;
}

}  // namespace core

ArenaPlan TypedModel::PlanArena(std::uint64_t alignment) const {
  return core::MakePlan(state(), state_ ? &state_->log : nullptr, nullptr, alignment);
}

ArenaPlan Result::InspectArena() const {
  ArenaPlan plan;
  core::DiagnosticLog log;
  log.Run(
      [&](core::Findings&) { plan = core::WidestPlan(*this, AtSizes(Inspect().sample_sizes)); });
  if (!log.ok()) plan.diagnostics = core::CopyOfLog(&log);
  return plan;
}

std::string RenderPlot(const TypedModel& model, const ArenaPlan& plan) {
  std::string svg;
  core::DiagnosticLog().Run([&](core::Findings&) { svg = core::PlotOf(model, plan); });
  return svg;
}

std::vector<Diagnostic> WritePlot(const TypedModel& model, const ArenaPlan& plan,
                                  const std::filesystem::path& path) {
  core::DiagnosticLog log;
  log.Run([&](core::Findings& findings) {
    const std::string svg = core::PlotOf(model, plan);
    if (!svg.empty()) {
      core::WritePicture(*core::ModelState::Of(model)->model, svg, path, findings);
    } else if (!plan.ok() && !plan.diagnostics.empty()) {
      log.entries() = plan.diagnostics;
    } else {
      findings.Report(core::checks::kCannotPlan, {.message = "the plan is not one of this model",
                                                  .help = "draw what `PlanArena` gives"});
    }
  });
  return core::CopyOfLog(&log);
}

}  // namespace bbc
