// Each entry was found by running the op beside the inference of ONNX 1.24 and ONNX Runtime 1.32.
// tests/onnx/test_withheld_shapes.py shows that they are needed. Where a rule claims no shape for
// this reason, it says so itself, with RuleContext::Dispute.

#include "artifact/withhold/misinferred.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "artifact/withhold/instances.h"

namespace bbc::core {
namespace {

constexpr int kFirstOpsetWithTrueCeilMode = 22;

// A node with what was derived for it.
struct SolvedNode {
  const Model& model;
  const Solution& solution;
  const Node& node;
  FactOf fact_of;

  const Fact& FactAt(std::span<const ValueId> ports, std::size_t index) const {
    const bool present = index < ports.size() && ports[index];
    return present ? fact_of(ports[index]) : *solution.facts->unknown();
  }
  const Shape& Input(std::size_t index) const { return FactAt(node.inputs, index).shape; }
  const Shape& Output(std::size_t index = 0) const { return FactAt(node.outputs, index).shape; }
  std::vector<Element> Elements(std::size_t input) const {
    const Fact& fact = FactAt(node.inputs, input);
    if (!fact.stored) return {fact.contents.elements.begin(), fact.contents.elements.end()};
    return model.storage->Read(model.tensors[fact.stored]).value_or(std::vector<Element>());
  }

  int opset() const { return model.ops[node.op].opset; }
  std::span<const std::int64_t> Ints(std::string_view name) const {
    const Attribute* attribute = FindAttribute(node.attributes, name);
    return attribute == nullptr ? std::span<const std::int64_t>() : attribute->ints;
  }
  std::int64_t Int(std::string_view name, std::int64_t fallback, std::size_t index = 0) const {
    return index < Ints(name).size() ? Ints(name)[index] : fallback;
  }
  std::string_view String(std::string_view name) const {
    const Attribute* attribute = FindAttribute(node.attributes, name);
    return attribute == nullptr || attribute->strings.empty() ? "" : attribute->strings.front();
  }
  bool PadsToSame() const { return String("auto_pad").starts_with("SAME"); }
  // Kernels then ignore `pads`, and inference `auto_pad`.
  bool PadsInTwoWays() const {
    return !Ints("pads").empty() && (PadsToSame() || String("auto_pad") == "VALID");
  }
  Dim Extent(Dim kernel, int axis) const { return ((kernel - 1) * Int("dilations", 1, axis)) + 1; }
};

// Inference works with numbers only.
bool Contradicts(Dim inferred, Dim derived) { return inferred.constant() && inferred != derived; }

// Whether `pads` say otherwise than the `auto_pad` beside them.
bool PadsAmbiguously(const SolvedNode& node) {
  return node.PadsInTwoWays() &&
         (node.PadsToSame() || std::ranges::any_of(node.Ints("pads"), std::identity()));
}

// It pads for the dilated kernel, and rounds towards zero where the window exceeds the input.
// Before opset 22 it keeps a last window that starts in the padding.
bool MisinfersPool(const SolvedNode& node) {
  const int axes = node.Input(0).rank() - 2;
  const bool rounds_up = node.Int("ceil_mode", 0) == 1;
  for (int axis = 0; axis < axes; ++axis) {
    const Dim size = node.Input(0)[axis + 2];
    if (!size.constant()) continue;
    const std::int64_t stride = node.Int("strides", 1, axis);
    const Dim kernel = node.Int("kernel_shape", 1, axis);
    const Dim extent = node.Extent(kernel, axis);
    if (PadsAmbiguously(node) || (node.PadsToSame() && extent != kernel)) return true;
    const Dim pads = node.PadsToSame()
                         ? Max(extent - (Mod(size - 1, stride) + 1), 0)
                         : Dim(node.Int("pads", 0, axis)) + node.Int("pads", 0, axes + axis);
    const Dim room = size + pads - extent;
    const Dim derived = node.Output()[axis + 2];
    const Dim inferred = TruncDiv(rounds_up ? room + stride - 1 : room, stride) + 1;
    const bool is_mended = node.opset() >= kFirstOpsetWithTrueCeilMode && Ge(room, 0).is_true();
    if (!is_mended && Contradicts(inferred, derived)) return true;
  }
  return false;
}

bool MisinfersConv(const SolvedNode& node) {
  return PadsAmbiguously(node) || std::ranges::count(node.Input(1).dims(), Dim(0)) > 0;
}

// It adds `output_padding` to SAME sizes, and takes only an `output_shape` that lists the spatial
// sizes and shrinks none.
bool MisinfersConvTranspose(const SolvedNode& node) {
  const int axes = node.Input(0).rank() - 2;
  const std::span<const std::int64_t> wanted = node.Ints("output_shape");
  if (node.PadsInTwoWays() || (!wanted.empty() && std::ssize(wanted) != axes)) return true;
  for (int axis = 0; axis < axes; ++axis) {
    const Dim size = node.Input(0)[axis + 2];
    if (!size.constant()) continue;
    if (!wanted.empty()) {
      if (Lt(wanted[axis], size).is_true()) return true;
    } else if (node.PadsToSame()) {
      const std::int64_t stride = node.Int("strides", 1, axis);
      const Dim inferred = ((size - 1) * stride) + node.Int("output_padding", 0, axis) +
                           Min(node.Extent(node.Input(1)[axis + 2], axis), stride);
      if (Contradicts(inferred, node.Output()[axis + 2])) return true;
    }
  }
  return false;
}

// It does not broadcast: a label has the size at which it first appears, and ellipses one rank.
bool MisinfersEinsum(const SolvedNode& node) {
  const std::string equation =
      absl::StrReplaceAll(node.String("equation"), {{" ", ""}, {"...", "."}});
  std::map<std::pair<char, int>, Dim> first_sizes;
  std::optional<int> ellipsis_rank;
  std::size_t operand = 0;
  for (const std::string_view term :
       absl::StrSplit(std::string_view(equation).substr(0, equation.find('-')), ',')) {
    const Shape& shape = node.Input(operand++);
    if (!shape.ranked()) return false;
    const int spare = shape.rank() + 1 - static_cast<int>(term.size());
    int axis = 0;
    for (const char label : term) {
      if (label == '.' && std::exchange(ellipsis_rank, spare).value_or(spare) != spare) return true;
      for (int i = 0; i < (label == '.' ? spare : 1); ++i) {
        const Dim size = shape[axis++];
        const Dim first = first_sizes.emplace(std::pair(label, i), size).first->second;
        if (first == 1 && size != 1) return true;
      }
    }
  }
  return false;
}

// It gives the first operand's shape, although the slope may broadcast it.
bool MisinfersPRelu(const SolvedNode& node) {
  const Shape& input = node.Input(0);
  if (!input.ranked()) return false;
  return input.rank() != node.Output().rank() ||
         !std::ranges::equal(input.dims(), node.Output().dims(),
                             [](Dim given, Dim result) { return !Contradicts(given, result); });
}

// ONNX Runtime reads the largest integer as "to the end", backward too.
bool MisinfersSlice(const SolvedNode& node) {
  const std::vector<Element> steps = node.Elements(4);
  if (steps.empty()) return false;
  const std::vector<Element> ends = node.Elements(2);
  for (std::size_t i = 0; i < std::min(ends.size(), steps.size()); ++i) {
    const Dim* end = std::get_if<Dim>(&ends[i]);
    const Dim* step = std::get_if<Dim>(&steps[i]);
    if (end != nullptr && step != nullptr && step->constant().value_or(0) < 0 &&
        end->constant().value_or(0) >= std::numeric_limits<std::int32_t>::max()) {
      return true;
    }
  }
  return false;
}

// It scales in double precision, and the kernel in single.
bool MisinfersResize(const SolvedNode& node) {
  constexpr int kFirstOpsetWithRoi = 11;
  const std::vector<Element> scales = node.Elements(node.opset() < kFirstOpsetWithRoi ? 1 : 2);
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const std::int64_t axis = node.Int("axes", static_cast<std::int64_t>(i), i);
    const std::optional<std::int64_t> size = node.Input(0)[axis].constant();
    const double* scale = std::get_if<double>(&scales[i]);
    if (!size || scale == nullptr) continue;
    const std::optional<std::int64_t> derived = node.Output()[axis].constant();
    if (!derived ||
        std::floor(static_cast<double>(*size) * *scale) != static_cast<double>(*derived)) {
      return true;
    }
  }
  return false;
}

// The kernel drops the axis where `split` is a scalar, and inference only where there is none.
bool DropsAxisOfChunks(const SolvedNode& node) {
  return node.Int("keepdims", 1) == 0 && node.Input(1) == Shape::Scalar();
}

// From opset 18 on it wants `num_outputs`, once it has a number to split.
bool SplitsWithoutCount(const SolvedNode& node) {
  constexpr int kFirstOpsetWithCount = 18;
  const bool has_sizes = node.node.inputs.size() > 1 && node.node.inputs[1];
  return node.opset() >= kFirstOpsetWithCount && !has_sizes && node.Ints("num_outputs").empty() &&
         node.Input(0)[node.Int("axis", 0)].constant();
}

// It refuses a list of one for a scalar, once a runtime has folded all operands.
bool TakesKnownLists(const SolvedNode& node) {
  bool has_list = false;
  for (std::size_t input = 0; input < node.node.inputs.size(); ++input) {
    const std::vector<Element> elements = node.Elements(input);
    if (elements.empty()) return false;
    const Dim* integer = std::get_if<Dim>(&elements.front());
    if (integer != nullptr && !integer->constant()) return false;
    has_list |= node.Input(input).rank() > 0;
  }
  return has_list;
}

bool TakesEmptyTuples(const SolvedNode& node) { return node.Input(1)[-1] == 0; }

bool HalvesComplexFrames(const SolvedNode& node) {
  return node.Int("onesided", 1) == 1 && node.Input(0)[2] == 2;
}

bool TakesScalar(const SolvedNode& node) { return node.Input(0) == Shape::Scalar(); }

bool ReducesAxesOfScalar(const SolvedNode& node) {
  return TakesScalar(node) && (node.node.inputs.size() > 1 || !node.Ints("axes").empty());
}

bool SqueezesByEmptyList(const SolvedNode& node) { return node.Input(1) == Shape{0}; }

bool TakesTopZero(const SolvedNode& node) { return node.Output()[node.Int("axis", -1)] == 0; }

bool HalvesComplexSpectrum(const SolvedNode& node) {
  return node.Int("onesided", 0) == 1 && node.Int("inverse", 0) == 0 && node.Input(0)[-1] == 2;
}

// Its statistics are inferred with a 1 on the first normalised axis alone.
bool GivesStatisticsOfSeveralAxes(const SolvedNode& node) {
  const std::int64_t axis = node.Int("axis", -1);
  return node.node.outputs.size() > 1 && axis != -1 && axis != node.Input(0).rank() - 1;
}

using Misinference = bool (*)(const SolvedNode&);

Misinference MisinferenceOf(std::string_view op) {
  static constexpr std::pair<std::string_view, Misinference> kTable[] = {
      {"ArgMax", TakesScalar},
      {"ArgMin", TakesScalar},
      {"AveragePool", MisinfersPool},
      {"Compress", TakesScalar},
      {"Conv", MisinfersConv},
      {"ConvInteger", MisinfersConv},
      {"ConvTranspose", MisinfersConvTranspose},
      {"DFT", HalvesComplexSpectrum},
      {"Einsum", MisinfersEinsum},
      {"GatherND", TakesEmptyTuples},
      {"LpPool", MisinfersPool},
      {"MaxPool", MisinfersPool},
      {"NonZero", TakesScalar},
      {"PRelu", MisinfersPRelu},
      {"Range", TakesKnownLists},
      {"Resize", MisinfersResize},
      {"STFT", HalvesComplexFrames},
      {"SimplifiedLayerNormalization", GivesStatisticsOfSeveralAxes},
      {"Slice", MisinfersSlice},
      {"Split", SplitsWithoutCount},
      {"SplitToSequence", DropsAxisOfChunks},
      {"Squeeze", SqueezesByEmptyList},
      {"TopK", TakesTopZero},
      {"Upsample", MisinfersResize},
  };
  if (op.starts_with("Reduce")) return ReducesAxesOfScalar;
  const auto* found = std::ranges::find(kTable, op, [](const auto& row) { return row.first; });
  return found == std::end(kTable) ? nullptr : found->second;
}

}  // namespace

bool IsMisinferred(const Model& model, const Solution& solution, NodeId node) {
  if (solution.disputed_nodes.contains(node)) return true;
  const Op& op = model.OpOf(node);
  if (op.schema == nullptr || !op.domain.empty()) return false;
  const Misinference misinfers = MisinferenceOf(op.name);
  return misinfers != nullptr &&
         InAnyInstance(model, solution, model.BodyOf(node), [&](FactOf fact_of) {
           return misinfers({model, solution, model.nodes[node], fact_of});
         });
}

}  // namespace bbc::core
