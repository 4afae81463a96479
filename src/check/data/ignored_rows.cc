// A loop over the batch that tracing unrolled: the model runs at any batch, and reads fixed rows.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "check/data/data.h"
#include "check/data/facts.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/data.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// Each takes a pass over the graph.
constexpr std::size_t kMostBatchDims = 4;

bool HasDim(const Compilation& compilation, ValueId value, Dim dim) {
  return std::ranges::count(CertainFact(compilation, value).shape.dims(), dim) > 0;
}

constexpr std::int64_t kMostUnrolled = 64;

// The end of a forward Slice on axis 0, if both its bounds count from the start.
std::optional<std::int64_t> EndOfSlicedRows(const Compilation& compilation, NodeId id, int rank) {
  const auto list = [&](int input) {
    return ElementsOf(compilation, OperandOf(compilation.model, id, input));
  };
  const auto number_at = [](const std::vector<Element>& elements, std::size_t position) {
    const Dim* dim = position < elements.size() ? std::get_if<Dim>(&elements[position]) : nullptr;
    return dim != nullptr ? dim->constant() : std::nullopt;
  };
  std::size_t position = 0;
  if (OperandOf(compilation.model, id, 3)) {
    const std::vector<Element> axes = list(3);
    while (position < axes.size() && number_at(axes, position) != 0 &&
           number_at(axes, position) != -rank) {
      ++position;
    }
    if (position == axes.size()) return std::nullopt;
  }
  const std::optional<std::int64_t> start = number_at(list(1), position);
  const std::optional<std::int64_t> end = number_at(list(2), position);
  return start >= 0 && end > start && end <= kMostUnrolled ? end : std::nullopt;
}

// If the node takes rows that are counted from the start of the leading axis, `batch` long: how
// many rows that spans.
std::optional<std::int64_t> FixedRowsPicked(const Compilation& compilation, NodeId id, Dim batch) {
  const Model& model = compilation.model;
  const std::string_view op = OnnxOpName(model, id);
  if ((op != "Gather" && op != "Slice") || !IsLiveNode(compilation, id)) return std::nullopt;
  const Shape& data = CertainFact(compilation, OperandOf(model, id, 0)).shape;
  if (data[0] != batch) return std::nullopt;
  if (op == "Slice") return EndOfSlicedRows(compilation, id, data.rank());
  const IntegerSpan rows = SpanOfElements(compilation, OperandOf(model, id, 1));
  const bool from_start =
      IntAttributeOf(model.nodes[id], "axis", 0) == 0 && rows.min.constant() >= 0;
  return from_start ? (rows.max + 1).constant() : std::nullopt;
}

// Which rows of the batch the elements of a value may depend on.
struct RowsRead {
  bool all = false;
  NodeId pick;  // The first node that took fixed ones.
};

IdVector<ValueId, RowsRead> TraceRows(const Compilation& compilation, Dim batch) {
  const Model& model = compilation.model;
  const Graph& graph = model.GraphOf(model.main);
  IdVector<ValueId, RowsRead> rows(model.values.size());
  for (const ValueId input : graph.inputs) rows[input].all = HasDim(compilation, input, batch);
  for (const NodeId id : graph.nodes) {
    const Node& node = model.nodes[id];
    if (model.OpOf(id).Is(OpProperty::kReadsShape)) continue;
    // A subgraph may read any value.
    RowsRead read{.all = std::ranges::any_of(
                      node.attributes, [](const Attribute& each) { return bool(each.graph); })};
    for (const ValueId input : node.inputs) {
      if (!input) continue;
      read.all |= rows[input].all;
      if (!read.pick) read.pick = rows[input].pick;
    }
    if (read.all && FixedRowsPicked(compilation, id, batch)) read = {.pick = id};
    for (const ValueId output : node.outputs) {
      if (output) rows[output] = read;
    }
  }
  return rows;
}

void LintBatchDim(const Compilation& compilation, const InputDim& batch, Findings& findings) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.certain();
  const Graph& graph = model.GraphOf(model.main);
  std::int64_t traced = 0;
  for (const NodeId id : graph.nodes) {
    traced = std::max(traced, FixedRowsPicked(compilation, id, batch.dim).value_or(0));
  }
  if (traced == 0) return;
  const IdVector<ValueId, RowsRead> rows = TraceRows(compilation, batch.dim);
  // Of any other axis, such as time, the first row may be all that is wanted.
  const bool only_rows_count =
      absl::StrContains(absl::AsciiStrToLower(batch.name), "batch") &&
      std::ranges::none_of(graph.outputs, [&](ValueId each) { return each && rows[each].all; });
  for (const ValueId output : graph.outputs) {
    if (!output || rows[output].all || !rows[output].pick) continue;
    if (!only_rows_count && CertainFact(compilation, output).shape[0] != batch.dim) continue;
    const NodeId pick = rows[output].pick;
    // The user may have bound the batch to the rows that are read.
    const SizeSearch search(*solution.env, ServedSizes(compilation.spec, solution));
    if (!search.Breaking(Le(batch.dim, traced))) return;
    return findings.Report(
        checks::kBatchIgnored,
        TypedDiagnosticAt(
            compilation, pick,
            fmt::format("`{}` is dynamic, but the output `{}` is computed from {} only", batch.name,
                        model.values[output].name,
                        traced == 1 ? "row 0" : fmt::format("the first {} rows", traced)),
            fmt::format("if tracing unrolled a loop over the batch, script or vectorise it; if {} "
                        "is all you need, pass --dim {}={}",
                        traced, batch.name, traced)));
  }
}

}  // namespace

void LintIgnoredRows(const Compilation& compilation, Findings& findings) {
  std::size_t count = 0;
  for (const InputDim& dim : compilation.certain().input_dims) {
    if (dim.axis != 0 || dim.dim.constant()) continue;
    LintBatchDim(compilation, dim, findings);
    if (++count == kMostBatchDims) return;
  }
}

}  // namespace bbc::core
