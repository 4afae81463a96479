#include "query/memory/bytes.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "diag/checks/planning.h"
#include "dims/env.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr std::string_view kUseSmallerSizes = "use smaller sizes";

void ReportTooLarge(const Compilation& compilation, ValueId value, Findings& findings) {
  const auto build = [&] {
    return Diagnostic{
        .message = fmt::format("`{}` is {}, whose size does not fit in 64 bits",
                               compilation.model.values[value].name,
                               DescribeValue(compilation.lattice, compilation.solution, value)),
        .place = PlaceOf(compilation.model, value),
        .help = std::string(kUseSmallerSizes)};
  };
  findings.ReportOnce(checks::kSizeOverflow, "", build, Subject::kValue);
}

std::optional<std::int64_t> ExactBytes(const Compilation& compilation, ValueId id,
                                       const InputSizes& sizes, Findings& findings) {
  const SolvedValue& value = compilation.solution.values[id];
  if (const std::optional<std::vector<std::int64_t>> shape = sizes.ShapeOf(value)) {
    if (!IsFlat(value)) return std::nullopt;
    const std::optional<std::int64_t> bytes = PackedBytes(ElementOf(value.type), *shape);
    if (!bytes) ReportTooLarge(compilation, id, findings);
    return bytes;
  }
  const auto overflows = [&](Dim dim) {
    return Overflows(dim, [&](SymbolId symbol) { return sizes.SizeOf(symbol); });
  };
  if (std::ranges::any_of(value.fact->shape.dims(), overflows)) {
    ReportTooLarge(compilation, id, findings);
  }
  return std::nullopt;
}

std::optional<std::int64_t> MostBytesOf(const Compilation& compilation, ValueId id,
                                        SizeLimits& limits, Findings& findings) {
  const SolvedValue& value = compilation.solution.values[id];
  const Shape& shape = value.fact->shape;
  if (!IsFlat(value) || !shape.ranked()) return std::nullopt;
  const bool is_exact = shape.stage() <= DimStage::kInput;
  Ints dims;
  for (const Dim dim : shape.dims()) {
    const std::optional<std::int64_t> most = limits.Most(dim);
    if (!most && is_exact && limits.OverflowsAtTop(dim)) {
      ReportTooLarge(compilation, id, findings);
    }
    if (!most || *most < 0) return std::nullopt;
    dims.push_back(*most);
  }
  const std::optional<std::int64_t> bytes = PackedBytes(ElementOf(value.type), dims);
  if (!bytes) ReportTooLarge(compilation, id, findings);
  return bytes;
}

// A runtime skips the node of a size tensor, so its contents must be at hand.
void CheckSizeTensors(const Compilation& compilation, const MemoryLayout& layout,
                      const InputSizes& sizes, Findings& findings) {
  const auto overflows = [&](const Element& element) {
    const Dim* dim = std::get_if<Dim>(&element);
    return dim != nullptr && Overflows(*dim, [&](SymbolId id) { return sizes.SizeOf(id); });
  };
  for (const Buffer& buffer : layout.buffers) {
    const ValueId root(buffer.root);
    if (buffer.size_tensor &&
        std::ranges::any_of(compilation.solution.values[root].fact->contents.elements, overflows)) {
      findings.Report(checks::kSizeOverflow,
                      {.message = fmt::format("an element of `{}` does not fit in 64 bits",
                                              compilation.model.values[root].name),
                       .place = PlaceOf(compilation.model, root),
                       .help = std::string(kUseSmallerSizes)});
      return;
    }
  }
}

}  // namespace

bool IsFlat(const SolvedValue& value) {
  return value.fact->form.plain() && BitWidth(ElementOf(value.type)) > 0;
}

std::optional<std::int64_t> PackedBytes(ElementType element, std::span<const std::int64_t> dims) {
  const std::optional<std::int64_t> count = CheckedProduct(dims);
  if (BitWidth(element) == 0 || !count || *count < 0) return std::nullopt;
  const __int128_t bytes = ((__int128_t{*count} * BitWidth(element)) + 7) / 8;
  return bytes >> 63 == 0 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

std::uint64_t WeightBytes(const Model& model, std::optional<ElementType> only) {
  const auto counts = [&](ElementType element) { return only.value_or(element) == element; };
  std::uint64_t total = 0;
  for (const Tensor& tensor : model.tensors) {
    if (!counts(tensor.element)) continue;
    const auto packed = tensor.sparse ? std::nullopt : PackedBytes(tensor.element, tensor.dims);
    total += tensor.copies * (packed ? static_cast<std::uint64_t>(*packed) : tensor.encoded.size());
  }
  for (const Node& node : model.nodes) {
    if (!model.ops[node.op].Is(OpProperty::kConstant)) continue;
    for (const Attribute& list : node.attributes) {
      if (counts(ElementType::kI64)) total += list.ints.size_bytes();
      if (counts(ElementType::kF32)) total += list.floats.size_bytes();
    }
  }
  return total;
}

KindBytes MostBytes(const Compilation& compilation, const MemoryLayout& layout, SizeLimits& limits,
                    Findings& findings) {
  KindBytes bytes;
  for (const ValueId value : layout.kinds)
    bytes.Add(MostBytesOf(compilation, value, limits, findings));
  return bytes;
}

LivePeak PeakOf(const Model& model, const MemoryLayout& layout, const KindBytes& bytes,
                Findings& findings) {
  if (!model.main) return {};
  LivePeak peak;
  // The bytes that come to life at each step, less those that have died.
  std::vector<__int128_t> live(model.GraphOf(model.main).nodes.size() + 2);
  for (const BufferId id : layout.buffers.ids()) {
    const KindId kind = layout.kind_of[id];
    if (!kind) continue;
    const std::optional<std::int64_t> size = bytes[kind];
    if (!size) ++peak.unsized_buffers;
    live[layout.buffers[id].first_step] += size.value_or(0);
    live[layout.buffers[id].last_step + 1] -= size.value_or(0);
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  const auto highest = std::ranges::max_element(live);
  peak.step = highest - live.begin();
  peak.bytes = static_cast<std::int64_t>(*highest);
  if (peak.bytes != *highest) {
    findings.Report(checks::kSizeOverflow,
                    {.message = "the tensors that are live here take more than 2^63 bytes together",
                     .place = PlaceOfStep(model, peak.step),
                     .help = std::string(kUseSmallerSizes)});
  }
  return peak;
}

LivePeak PeakAt(const Compilation& compilation, const MemoryLayout& layout, const InputSizes& sizes,
                Findings& findings) {
  KindBytes bytes;
  for (const ValueId value : layout.kinds) {
    bytes.Add(ExactBytes(compilation, value, sizes, findings));
  }
  if (findings.has_errors()) return {};
  CheckSizeTensors(compilation, layout, sizes, findings);
  return PeakOf(compilation.model, layout, bytes, findings);
}

Place PlaceOfStep(const Model& model, std::size_t step) {
  const std::vector<NodeId>& nodes = model.GraphOf(model.main).nodes;
  return step < nodes.size() ? PlaceOf(model, nodes[step]) : Place{.file = model.file};
}

}  // namespace bbc::core
