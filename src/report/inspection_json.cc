#include "report/diagnostics.h"
#include "report/inspection.h"
#include "report/json_writer.h"
#include "report/place.h"
#include "report/value_json.h"

namespace bbc::core {
namespace {

void WriteInputDim(JsonWriter& json, const InputDim& dim) {
  json.String("name", dim.name);
  json.StringIfAny("declared_name", dim.declared_name);
  json.String("input", dim.input);
  json.Int("axis", dim.axis);
  if (dim.fixed) json.Int("fixed", *dim.fixed);
}

void WriteSlotUse(JsonWriter& json, const SlotUse& slot) {
  json.String("name", slot.name);
  json.String("role", slot.role);
  json.String("component", slot.component);
  json.Object("storage", [&] {
    for (const auto& [port, type] : slot.storage) json.String(port, type);
  });
  json.Count("nodes", slot.nodes);
}

void WriteCondition(JsonWriter& json, const Condition& condition) {
  json.String("condition", condition.text);
  WritePlace(json, condition.place);
}

void WriteUnknownCause(JsonWriter& json, const UnknownCause& cause) {
  json.String("reason", cause.reason);
  json.Count("values", cause.values);
  WritePlace(json, cause.place);
}

void WriteMemory(JsonWriter& json, const InspectionPage& page) {
  json.Count("weight_bytes", page.weight_bytes);
  if (!page.peak) return;
  json.Object("peak", [&json, &page, &peak = *page.peak] {
    json.Count("bytes", peak.bytes);
    json.Count("unsized_buffers", peak.unsized_buffers);
    json.Object("sizes", [&] {
      for (const auto& [name, size] : page.inspection.sample_sizes) json.Int(name, size);
    });
    WritePlace(json, peak.place);
  });
}

}  // namespace

std::string InspectionAsJson(const InspectionPage& page, std::span<const Diagnostic> diagnostics) {
  return JsonWriter::Document(JsonWriter::Layout::kIndented, [&](JsonWriter& json) {
    json.Objects("inputs", page.signature.inputs, WriteValueMembers);
    json.Objects("outputs", page.signature.outputs, WriteValueMembers);
    json.Objects("dims", page.signature.dims, WriteInputDim);
    json.Objects("slots", page.inspection.slots, WriteSlotUse);
    json.Objects("requirements", page.requirements, WriteCondition);
    json.Objects("assumptions", page.assumptions, WriteCondition);
    json.Object("values", [&] {
      json.Count("exact", page.inspection.counts.exact);
      json.Count("data_dependent", page.inspection.counts.data_dependent);
      json.Count("unknown", page.inspection.counts.unknown);
    });
    json.Objects("unknowns", page.inspection.unknowns, WriteUnknownCause);
    json.Object("memory", [&] { WriteMemory(json, page); });
    WriteDiagnostics(json, diagnostics);
  });
}

}  // namespace bbc::core
