// Nodes that give one of their operands as it is.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rewrite/patterns.h"
#include "rewrite/patterns/reshaping.h"

namespace bbc::core::rewrite {
namespace {

bool KeepsShape(const Site& site, int input) {
  return Same(site.ShapeOf(site.In(input)), site.ShapeOf(site.Out()));
}

// Whether the other operands cannot enlarge this one.
bool Survives(const Site& site, int input) {
  const auto is_scalar = [&](ValueId other) {
    return other == site.In(input) || site.ShapeOf(other) == Shape::Scalar();
  };
  return KeepsShape(site, input) || std::ranges::all_of(site.node().inputs, is_scalar);
}

// The operand at `input` that leaves the other one as it is.
std::optional<double> NeutralFor(const Site& site, int input) {
  const std::string_view op = site.kind();
  if (input == 0 && !site.Is(OpProperty::kCommutative)) return std::nullopt;
  // The sum of -0 and +0 is +0, so only -0 changes no float.
  if (op == "Add") return -0.0;
  return op == "Sub" || op == "Or" || op == "Xor" ? 0.0 : 1.0;
}

}  // namespace

Outcome SameShapeNoOp(const Site& site) {
  if (site.kind() != "Identity") {
    return KeepsShape(site, 0) ? Outcome(site.Giving(site.In(0))) : Outcome();
  }
  // What an unknown op gives may have its type from the declaration of this copy.
  const std::optional<Site> producer = site.Producer(0);
  const bool is_untyped = producer && !producer->op().schema && !producer->op().callee &&
                          site.draft().model().values[site.In(0)].declared == nullptr;
  return is_untyped ? Outcome() : site.Giving(site.In(0));
}

Outcome CastNoOp(const Site& site) {
  const ElementType type = site.TypeOf(site.In(0));
  // A cast to a float of a byte or less may saturate.
  if (type == ElementType::kUndefined || type != site.TypeOf(site.Out()) ||
      (IsFloat(type) && BitWidth(type) <= 8)) {
    return {};
  }
  return site.Giving(site.In(0));
}

Outcome DropoutNoOp(const Site& site) {
  if (site.In(2) && !site.IsAll(site.In(2), 0)) return {};
  if (!site.ReadsOnlyFirstOutput()) return Missed{"its mask is read"};
  return site.Giving(site.In(0));
}

Outcome SliceNoOp(const Site& site) {
  const std::optional<Ints> steps = site.List("steps", 4, 10);
  const auto is_forward = [](std::int64_t step) { return step > 0; };
  if (!steps || !std::ranges::all_of(*steps, is_forward) || !KeepsShape(site, 0)) return {};
  return site.Giving(site.In(0));
}

Outcome PadNoOp(const Site& site) {
  const std::optional<Ints> pads = PadsOf(site);
  if (!pads || std::ranges::count(*pads, 0) != std::ssize(*pads)) return {};
  return site.Giving(site.In(0));
}

Outcome GatherNoOp(const Site& site) {
  if (site.ShapeOf(site.In(1)).rank() != 1 || !KeepsShape(site, 0)) return {};
  const std::optional<Dims> indices = site.Elements(site.In(1));
  if (!indices) return {};
  for (std::int64_t i = 0; i < std::ssize(*indices); ++i) {
    if ((*indices)[i] != i) return {};
  }
  return site.Giving(site.In(0));
}

Outcome SingleOperandNoOp(const Site& site) {
  const bool is_single = site.kind() == "Split"
                             ? site.node().outputs.size() == 1 && KeepsShape(site, 0)
                             : site.input_count() == 1;
  return is_single ? Outcome(site.Giving(site.In(0))) : Outcome();
}

Outcome NeutralOperand(const Site& site) {
  // ONNX Runtime raises integers to a power in doubles.
  if (site.kind() == "Pow" && !IsFloat(site.TypeOf(site.Out()))) return {};
  if (site.In(0) == site.In(1) && (site.kind() == "And" || site.kind() == "Or")) {
    return site.Giving(site.In(0));
  }
  for (const int input : {1, 0}) {
    const bool absorbs = (site.kind() == "And" && site.IsAll(site.In(input), 0)) ||
                         (site.kind() == "Or" && site.IsAll(site.In(input), 1));
    if (absorbs && Survives(site, input)) return site.Giving(site.In(input));
    const std::optional<double> neutral = NeutralFor(site, input);
    if (!neutral || !site.IsAll(site.In(input), *neutral)) continue;
    if (Survives(site, 1 - input)) return site.Giving(site.In(1 - input));
    return Missed{"the neutral operand may enlarge the result"};
  }
  return {};
}

Outcome KnownChoice(const Site& site) {
  const bool takes_first = site.In(1) == site.In(2) || site.IsAll(site.In(0), 1);
  if (!takes_first && !site.IsAll(site.In(0), 0)) return {};
  if (takes_first && IsFloat(site.TypeOf(site.Out()))) {
    return Missed{"ONNX Runtime turns a -0 of the first operand into 0"};
  }
  const int taken = takes_first ? 1 : 2;
  if (!Survives(site, taken)) return Missed{"the other operands may enlarge the result"};
  return site.Giving(site.In(taken));
}

}  // namespace bbc::core::rewrite
