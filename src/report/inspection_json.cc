#include "report/inspection.h"
#include "report/json_parts.h"
#include "report/planning.h"

namespace bbc::core {
namespace {

template <typename PublicDim>
void AddBoundJson(const PublicDim& dim, Json& json) {
  if (const std::optional<SizeRange>& range = dim.range) {
    json["range"] = {{"min", range->min}, {"max", range->max}, {"step", range->step}};
  }
  SetIfAny(json, "formula", dim.formula);
}

Json DataDimJson(const DataDim& dim) {
  Json json = {{"name", dim.name}, {"min", dim.min}};
  SetIfAny(json, "max", dim.max);
  json["value"] = dim.value;
  json["place"] = PlaceJson(dim.place);
  AddBoundJson(dim, json);
  return json;
}

Json ProfiledInputJson(const ShapeProfile::Input& input) {
  return {{"name", input.name}, {"min", input.min}, {"opt", input.opt}, {"max", input.max}};
}

Json InputDimJson(const InputDim& dim) {
  Json json = {{"name", dim.name}};
  SetIfAny(json, "declared_name", dim.declared_name);
  json["input"] = dim.input;
  json["axis"] = dim.axis;
  if (dim.fixed) json["fixed"] = *dim.fixed;
  AddBoundJson(dim, json);
  return json;
}

Json SlotUseJson(const SlotUse& slot) {
  return {{"name", slot.name},
          {"role", slot.role},
          {"component", slot.component},
          {"storage", JsonObject(slot.storage)},
          {"nodes", slot.nodes}};
}

Json UnknownCauseJson(const UnknownCause& cause) {
  return {{"reason", cause.reason}, {"values", cause.values}, {"place", PlaceJson(cause.place)}};
}

Json MemoryJson(const InspectionPage& page) {
  Json json = {{"weight_bytes", page.weight_bytes}};
  if (page.peak) {
    json["peak"] = {{"bytes", page.peak->bytes},
                    {"unsized_buffers", page.peak->unsized_buffers},
                    {"sizes", JsonObject(page.inspection.sample_sizes)},
                    {"place", PlaceJson(page.peak->place)}};
  }
  AddPlanJson(page.arena, json);
  return json;
}

}  // namespace

std::string InspectionAsJson(const InspectionPage& page, std::span<const Diagnostic> diagnostics) {
  const ValueCounts& counts = page.inspection.counts;
  Json json;
  json["inputs"] = JsonList(page.signature.inputs, ValueJson);
  json["outputs"] = JsonList(page.signature.outputs, ValueJson);
  json["dims"] = JsonList(page.signature.dims, InputDimJson);
  json["data_dims"] = JsonList(page.signature.data_dims, DataDimJson);
  if (const ShapeProfile& profile = page.inspection.profile;
      profile.obstacle.empty() && !page.has_errors) {
    json["profile"] = {{"inputs", JsonList(profile.inputs, ProfiledInputJson)},
                       {"open_dims", profile.open_dims}};
  }
  json["slots"] = JsonList(page.inspection.slots, SlotUseJson);
  json["stored_bindings"] = page.stored_bindings;
  json["requirements"] = JsonList(page.requirements, ConditionJson);
  json["assumptions"] = JsonList(page.assumptions, ConditionJson);
  json["values"] = {{"exact", counts.exact},
                    {"data_dependent", counts.data_dependent},
                    {"unknown", counts.unknown}};
  if (page.values) json["values"]["list"] = JsonList(*page.values, ListedValueJson);
  json["unknowns"] = JsonList(page.inspection.unknowns, UnknownCauseJson);
  json["memory"] = MemoryJson(page);
  if (page.cost) json["cost"] = CostJson(*page.cost);
  json["ir_version"] = page.inspection.ir_version;
  json["opsets"] = JsonObject(page.inspection.opsets);
  if (const std::optional<RuntimeRange>& range = page.inspection.onnxruntime) {
    json["onnxruntime"] = {{"releases", range->releases}, {"limits", range->limits}};
  }
  json["diagnostics"] = JsonList(diagnostics, DiagnosticJson);
  return JsonDocument(json);
}

}  // namespace bbc::core
