#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "dims/size_range.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report/inspection.h"
#include "report/place.h"
#include "report/planning.h"
#include "report/table.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxSectionRows = 40;

// Nothing if there are no items.
template <typename Item, typename MakeRow>
std::string InspectionSection(std::string_view title, const std::vector<Item>& items,
                              MakeRow make_row) {
  if (items.empty()) return "";
  std::vector<TableRow> rows;
  for (const Item& item : items) {
    if (rows.size() == kMaxSectionRows) break;
    rows.push_back(make_row(item));
  }
  std::string text = fmt::format("{}\n{}", title, Table(rows, "  "));
  if (rows.size() < items.size()) {
    text += fmt::format("  and {} more, which --format json lists\n", items.size() - rows.size());
  }
  return text + "\n";
}

TableRow SignatureRow(const bbc::Value& value) {
  const auto& shown = value.promised_elements ? value.promised_elements : value.elements;
  if (!shown) return {value.name, value.text};
  const auto range = [](const ElementBounds& bounds) {
    return fmt::format("{}..{}", bounds.min.formula, bounds.max.formula);
  };
  std::string source = value.elements ? DescribeInModel(value.elements->place) : "";
  if (value.promised_elements) {
    source = value.elements ? fmt::format("promised; {} takes {}", source, range(*value.elements))
                            : "promised";
  }
  return {value.name, fmt::format("{} in {}", value.text, range(*shown)), source};
}

// ", bound to past + sequence in 1..512"
template <typename PublicDim>
std::string BoundText(const PublicDim& dim) {
  if (!dim.range && dim.formula.empty()) return "";
  return fmt::format(", bound to {}{}{}", dim.formula,
                     dim.range && !dim.formula.empty() ? " in " : "",
                     dim.range ? ToString(*dim.range) : "");
}

TableRow DataDimRow(const DataDim& dim) {
  return {dim.name, fmt::format("{}: at least {}{}{}", DescribeInModel(dim.place), dim.min,
                                dim.max.empty() ? "" : ", at most " + dim.max, BoundText(dim))};
}

TableRow InputDimRow(const InputDim& dim) {
  std::string text = fmt::format("axis {} of `{}`", dim.axis, dim.input);
  if (!dim.declared_name.empty() && dim.declared_name != dim.name) {
    text += fmt::format(", declared as `{}`", dim.declared_name);
  }
  if (dim.fixed) text += fmt::format(", bound to {}", *dim.fixed);
  return {dim.name, text + BoundText(dim)};
}

TableRow SlotRow(const SlotUse& slot) {
  std::vector<std::string> ports;
  ports.reserve(slot.storage.size());
  for (const auto& [port, type] : slot.storage) ports.push_back(fmt::format("{}: {}", port, type));
  return {slot.name, slot.role, slot.component,
          Counted(static_cast<std::int64_t>(slot.nodes), "node"),
          fmt::to_string(fmt::join(ports, ", "))};
}

TableRow ConditionRow(const Condition& condition) {
  return {condition.text, DescribeInModel(condition.place)};
}

TableRow UnknownRow(const UnknownCause& cause) {
  return {Counted(static_cast<std::int64_t>(cause.values), "value"),
          fmt::format("{}: {}", DescribeInModel(cause.place), cause.reason)};
}

std::string ValuesSection(const ValueCounts& counts) {
  std::string text = fmt::format("values\n  {} of {} exact", counts.exact,
                                 counts.exact + counts.data_dependent + counts.unknown);
  if (counts.data_dependent > 0) text += fmt::format(", {} sized by data", counts.data_dependent);
  if (counts.unknown > 0) text += fmt::format(", {} unknown", counts.unknown);
  return text + "\n\n";
}

std::string VersionsSection(const Inspection& inspection) {
  if (inspection.opsets.empty()) return "";
  std::vector<std::string> opsets;
  opsets.reserve(inspection.opsets.size());
  for (const auto& [domain, version] : inspection.opsets) {
    opsets.push_back(fmt::format("{} {}", domain.empty() ? "ai.onnx" : domain, version));
  }
  std::vector<TableRow> rows = {{"IR version", fmt::to_string(inspection.ir_version)},
                                {"opsets", fmt::to_string(fmt::join(opsets, ", "))}};
  if (inspection.onnxruntime) rows.push_back({"loads on", inspection.onnxruntime->text});
  return "versions\n" + Table(rows, "  ") + "\n";
}

std::string MemorySection(const InspectionPage& page) {
  std::vector<TableRow> rows = {{"weights", BytesText(page.weight_bytes)}};
  const auto& sizes = page.inspection.sample_sizes;
  if (page.peak) {
    const PeakMemory& peak = *page.peak;
    const std::string where = DescribeInModel(peak.place);
    rows.push_back({"activations",
                    fmt::format("{}{} at the peak{}{}", peak.unsized_buffers > 0 ? "at least " : "",
                                BytesText(peak.bytes), where.empty() ? "" : ", ", where)});
    if (!sizes.empty()) {
      rows.push_back({"", fmt::format("with {}; choose sizes with --dim", SizesText(sizes))});
    }
  } else if (page.has_errors) {
    rows.push_back({"activations", "not measured, since the model has errors"});
  } else if (!sizes.empty() && page.arena.diagnostics.empty()) {
    rows.push_back({"activations", "bind the input dims with --dim to see their peak"});
  }
  std::ranges::move(ArenaRows(page.arena), std::back_inserter(rows));
  return "memory\n" + Table(rows, "  ");
}

}  // namespace

std::string InspectionAsText(const InspectionPage& page) {
  return InspectionSection("inputs", page.signature.inputs, SignatureRow) +
         InspectionSection("outputs", page.signature.outputs, SignatureRow) +
         InspectionSection("dims", page.signature.dims, InputDimRow) +
         InspectionSection("dims that data decides", page.signature.data_dims, DataDimRow) +
         InspectionSection("slots", page.inspection.slots, SlotRow) +
         InspectionSection("bindings stored in the artifact", page.stored_bindings,
                           [](const std::string& each) { return TableRow{each}; }) +
         InspectionSection("requires", page.requirements, ConditionRow) +
         InspectionSection("assumes", page.assumptions, ConditionRow) +
         ValuesSection(page.inspection.counts) +
         InspectionSection("unknown because of", page.inspection.unknowns, UnknownRow) +
         VersionsSection(page.inspection) + MemorySection(page) +
         (page.cost ? "\n" + CostAsText(*page.cost) : "") +
         (page.values ? ValueListAsText(*page.values) : "");
}

}  // namespace bbc::core
