// A loop over the batch that tracing unrolled: the model runs at any batch, and reads fixed rows.

#include <algorithm>
#include <cstdint>
#include <optional>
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

// The greatest element of a constant that holds no negative one.
std::optional<std::int64_t> LastRowNamed(const Compilation& compilation, ValueId indices) {
  const IntegerSpan span = SpanOfElements(compilation, indices);
  return span.min.constant().value_or(-1) >= 0 ? span.max.constant() : std::nullopt;
}

// Whether the node takes rows that are counted from the start of the leading axis, `batch` long.
bool PicksFixedRows(const Compilation& compilation, NodeId id, Dim batch) {
  const Model& model = compilation.model;
  const std::string_view op = OnnxOpName(model, id);
  if ((op != "Gather" && op != "Slice") || !IsLiveNode(compilation, id)) return false;
  const Shape& data = CertainFact(compilation, OperandOf(model, id, 0)).shape;
  if (data[0] != batch) return false;
  if (op == "Gather") {
    return IntAttributeOf(model.nodes[id], "axis", 0) == 0 &&
           LastRowNamed(compilation, OperandOf(model, id, 1));
  }
  constexpr std::int64_t kMostUnrolled = 64;
  const Dim kept = CertainFact(compilation, model.nodes[id].outputs.front()).shape[0];
  return Bounds(kept).max.value_or(kMostUnrolled + 1) <= kMostUnrolled &&
         LastRowNamed(compilation, OperandOf(model, id, 1));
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
    if (read.all && PicksFixedRows(compilation, id, batch)) read = {.pick = id};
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
  const auto picks = [&](NodeId id) { return PicksFixedRows(compilation, id, batch.dim); };
  const auto pick_count = std::ranges::count_if(graph.nodes, picks);
  if (pick_count == 0) return;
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
    std::int64_t traced = 1;
    for (const NodeId id : graph.nodes) {
      if (!picks(id)) continue;
      const bool is_slice = OnnxOpName(model, id) == "Slice";
      const auto last = LastRowNamed(compilation, OperandOf(model, id, is_slice ? 2 : 1));
      traced =
          std::max(traced, std::min<std::int64_t>(last.value_or(0), 1 << 20) + (is_slice ? 0 : 1));
    }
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
