#include "check/target/broadcast_limit.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "compilation/wording.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

bool IsSurelyOne(Dim size) { return Prove(Eq(size, 1)) == Truth::kYes; }

// A size that bbc could not derive may always be 1.
bool CanDifferFromOne(Dim size) {
  return StageOf(size) != DimStage::kUnknown && !IsSurelyOne(size);
}

bool HasOneElement(const Shape& shape) {
  return shape.ranked() && std::ranges::all_of(shape.dims(), IsSurelyOne);
}

// Whether two operands that are not known to be scalars differ in shape, at some input size.
Truth NeedsBroadcast(const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return Truth::kUnknown;
  // Vectors that broadcast at all are of one length, or one of them is a scalar.
  if (a.rank() == 1 && b.rank() == 1) return Truth::kNo;
  bool same = a.rank() == b.rank();
  bool stretches = !same;
  for (int axis = 0; axis < a.rank() && a.rank() == b.rank(); ++axis) {
    same = same && Prove(Eq(a[axis], b[axis])) == Truth::kYes;
    stretches = stretches || (IsSurelyOne(a[axis]) && CanDifferFromOne(b[axis])) ||
                (IsSurelyOne(b[axis]) && CanDifferFromOne(a[axis]));
  }
  if (same) return Truth::kNo;
  const bool neither_is_scalar = std::ranges::any_of(a.dims(), CanDifferFromOne) &&
                                 std::ranges::any_of(b.dims(), CanDifferFromOne);
  return stretches && neither_is_scalar ? Truth::kYes : Truth::kUnknown;
}

// "4x1 and 1x4" or, where that would be hard to read, "[batch, 4] and [4]".
std::string DescribeOperands(const Shape& a, const Shape& b) {
  const auto is_matrix = [](const Shape& shape) { return shape.rank() > 1 && shape.Static(); };
  const auto describe = [as_product = is_matrix(a) && is_matrix(b)](const Shape& shape) {
    if (!shape.ranked()) return std::string("of unknown shape");
    return as_product ? fmt::to_string(fmt::join(shape.dims(), "x")) : ToString(shape);
  };
  return fmt::format("operands are {} and {}", describe(a), describe(b));
}

// "add an Expand of `bias` to [batch, 4]"
std::string HelpWithExpand(const Compilation& compilation, const Node& node) {
  const auto shape_of = [&](ValueId value) {
    return compilation.solution.values[value].fact->shape;
  };
  const Shape result = node.outputs.front() ? shape_of(node.outputs.front()) : Shape();
  std::vector<std::string_view> stretched;
  for (const ValueId input : node.inputs) {
    if (!input || HasOneElement(shape_of(input))) continue;
    if (NeedsBroadcast(shape_of(input), result) == Truth::kYes) {
      stretched.push_back(compilation.model.values[input].name);
    }
  }
  if (stretched.empty()) return "add an Expand, so that the operands have one shape";
  return fmt::format("add an Expand of {} to {}", QuotedNames(stretched), result);
}

void RefuseBroadcast(const Compilation& compilation, NodeId node, const Shape& a, const Shape& b,
                     bool certain, TargetReport& report) {
  const std::string operands = DescribeOperands(a, b);
  if (certain) {
    report.Refuse(checks::kTargetBroadcast, operands, {.node = node}, [&] {
      return TargetRefusal{fmt::format("{} and {} does not broadcast", operands, report.label()),
                           HelpWithExpand(compilation, compilation.model.nodes[node])};
    });
    return;
  }
  report.Refuse(checks::kTargetUnchecked, "broadcast", {.node = node}, [&] {
    return TargetRefusal{
        fmt::format("{}, which may differ, and {} does not broadcast", operands, report.label()),
        "bind the dims with --dim, give equal dims one name under `inputs`, or add an Expand"};
  });
}

}  // namespace

void CheckNoBroadcast(const Compilation& compilation, NodeId node, TargetReport& report) {
  const Model& model = compilation.model;
  const auto is_silent = [&](ValueId value) { return report.IsSilent(value); };
  if (!model.OpOf(node).Is(OpProperty::kBroadcasts) ||
      std::ranges::all_of(model.nodes[node].outputs, is_silent)) {
    return;
  }
  const Shape* first = nullptr;
  const Shape* previous = nullptr;
  std::pair<const Shape*, const Shape*> doubtful;
  for (const ValueId input : model.nodes[node].inputs) {
    if (is_silent(input)) continue;
    const Shape& shape = compilation.solution.values[input].fact->shape;
    if (HasOneElement(shape)) continue;
    for (const Shape* earlier : {first, previous}) {
      const Truth needed = earlier == nullptr ? Truth::kNo : NeedsBroadcast(*earlier, shape);
      if (needed == Truth::kYes)
        return RefuseBroadcast(compilation, node, *earlier, shape, true, report);
      if (needed == Truth::kUnknown && doubtful.first == nullptr) doubtful = {earlier, &shape};
    }
    (first == nullptr ? first : previous) = &shape;
  }
  if (doubtful.first != nullptr) {
    RefuseBroadcast(compilation, node, *doubtful.first, *doubtful.second, false, report);
  }
}

}  // namespace bbc::core
