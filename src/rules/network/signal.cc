#include <cstdint>
#include <optional>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

Dim UniqueBins(Dim length) { return FloorDiv(length, 2) + 1; }

void RequireRealOrComplex(RuleContext& context, Dim parts) {
  context.Require(And(Ge(parts, 1), Le(parts, 2)), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the signal's last dim is {}, not 1 (real) or 2 (complex)", parts),
        .help = "unsqueeze a real signal, so that it ends in a dim of 1"};
  });
}

// Nothing if only the data says which axis it is.
std::optional<int> TransformAxis(RuleContext& context, int rank) {
  std::optional<std::int64_t> stated = context.opset() < 20 ? context.Int("axis", 1) : -2;
  if (context.Has(In(2))) stated = ExpectScalar(context, 2, "the axis").constant();
  if (!stated) return std::nullopt;
  const int axis = NormalizeAxis(*stated, rank);
  if (axis == rank - 1) {
    RuleContext::Fail(checks::kAxisOutOfRange,
                      fmt::format("axis {} holds the real and imaginary parts", *stated),
                      "transform along one of the axes before it");
  }
  return axis;
}

void FourierTransform(RuleContext& context) {
  RequireLiteralRank(context, 1, 0);
  RequireRankBetween(context, 0, 2);
  const Shape& signal = context.InputShape(0);
  if (!signal.ranked()) return;
  if (signal.rank() == 2) {
    context.Dispute("runtimes disagree on whether a signal of rank 2 is a batch of real ones");
    return;
  }
  RequireRealOrComplex(context, signal[-1]);
  const bool onesided = context.Int("onesided", 0) != 0;
  const bool to_real = onesided && context.Int("inverse", 0) != 0;
  if (to_real) ExpectShape(context, 0, signal.With(-1, 2), "a one-sided spectrum");
  if (onesided && !to_real && signal[-1] == 2 && !context.ProducerOf(0) &&
      RankIsEvident(context, 0)) {
    ExpectShape(context, 0, signal.With(-1, 1), "the signal of a one-sided transform");
  }
  // Releases of ONNX Runtime that stop at this opset may give a one-sided spectrum again.
  const bool disputed = to_real && context.opset() <= 26;
  const Shape result = signal.With(-1, disputed ? Dim() : Dim(to_real ? 1 : 2));
  if (disputed) context.Dispute("runtimes disagree on the size of a one-sided inverse transform");
  const std::optional<int> axis = TransformAxis(context, signal.rank());
  if (!axis) {
    const bool resized = onesided || context.Has(In(1));
    context.SetShape(0, resized ? Shape::OfRank(signal.rank()).With(-1, result[-1]) : result);
    return;
  }
  Dim length = to_real ? (signal[*axis] - 1) * 2 : signal[*axis];
  if (context.Has(In(1))) length = ExpectSize(context, 1, 1, "the transform's length");
  // ONNX Runtime transforms an empty signal, unless a length is asked for.
  RequireAtLeast(context, length, !to_real && context.Has(In(1)) ? 1 : 0, "the transform's length");
  if (disputed) length = Dim();
  context.SetShape(0, result.With(*axis, onesided && !to_real ? UniqueBins(length) : length));
}

void ShortTimeFourierTransform(RuleContext& context) {
  // PyTorch exports a real signal without the last dim, and ONNX Runtime takes it.
  RequireRankBetween(context, 0, 2, 3);
  const Shape& signal = context.InputShape(0);
  RequireRealOrComplex(context, signal[2]);
  RequireLiteralRank(context, 3, 0);
  const Dim step = ExpectSize(context, 1, 1, "the frame step");
  Dim frame =
      ExpectShape(context, 2, {ExpectSize(context, 3, 1, "the frame length")}, "the window")[0];
  if (!context.Has(In(2)) && !context.Has(In(3))) frame = signal[1];
  RequireAtLeast(context, frame, 1, "the frame length");
  RequireAtLeast(context, signal[1], frame, "the signal's length");
  const Dim bins = context.Int("onesided", 1) != 0 ? UniqueBins(frame) : frame;
  context.SetShape(0, {signal[0], FloorDiv(signal[1] - frame, step) + 1, bins, 2});
}

void NarrowToOutputDatatype(RuleContext& context) {
  context.Narrow(Out(0),
                 ElementTypeAttribute(context, "output_datatype").value_or(ElementType::kF32));
}

void WindowFunction(RuleContext& context) {
  NarrowToOutputDatatype(context);
  context.SetShape(0, {ExpectSize(context, 0, 0, "the window's length")});
}

void MelWeightMatrix(RuleContext& context) {
  NarrowToOutputDatatype(context);
  RequireLiteralRank(context, 0, 0);
  RequireLiteralRank(context, 1, 0);
  const Dim bands = ExpectSize(context, 0, 0, "the number of bands");
  const Dim length = ExpectSize(context, 1, -1, "the transform's length");
  context.SetShape(0, {TruncDiv(length, 2) + 1, bands});
}

}  // namespace

void AddSignalRules(RuleRegistry& registry) {
  registry.Add("", {"DFT"}, FourierTransform);
  registry.Add("", {"STFT"}, ShortTimeFourierTransform);
  registry.Add("", {"BlackmanWindow", "HammingWindow", "HannWindow"}, WindowFunction);
  registry.Add("", {"MelWeightMatrix"}, MelWeightMatrix);
}

}  // namespace bbc::core
