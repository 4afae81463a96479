#include "rules/tensor/indices.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"

namespace bbc::core::tensor_rules {
namespace {

void RequireRoomFor(RuleContext& context, Dim index, Dim needed, const Shape& users, int axis) {
  const Dim size = context.InputShape(0)[axis];
  Cond condition = Le(needed, size);
  if (!condition.known() || condition.is_true() || !users.ranked()) return;
  for (const Dim count : users.dims()) {
    // Where there are as many indices as they need room, having none is no special case.
    if (!Proven(Le(needed, count))) condition = Or(condition, Eq(count, 0));
  }
  context.Require(condition, [&] {
    return Failure{
        .check = &checks::kIndexOutOfRange,
        .message = fmt::format("index {} is outside axis {}, which has size {}", index, axis, size),
        .help = fmt::format("enlarge the table, or keep the indices below {}", size),
        .sizes = {size}};
  });
}

void RequireSomethingToIndex(RuleContext& context, const Shape& users, int axis) {
  const Dim size = context.InputShape(0)[axis];
  const Cond filled = Ge(size, 1);
  if (!filled.known() || filled.is_true()) return;
  context.Require(Or(filled, IsEmpty(users)), [&] {
    return Failure{&checks::kIndexOutOfRange,
                   fmt::format("axis {} has size {}, so no index lies within it", axis, size),
                   "keep that axis from being empty"};
  });
}

}  // namespace

void RequireIndicesWithin(RuleContext& context, const Extremes& indices, const Shape& users,
                          int axis) {
  if (!indices.least.known() && !indices.greatest.known())
    RequireSomethingToIndex(context, users, axis);
  RequireRoomFor(context, indices.greatest, indices.greatest + 1, users, axis);
  RequireRoomFor(context, indices.least, -indices.least, users, axis);
}

std::optional<std::int64_t> ResolveIndex(const Element& index, std::int64_t size) {
  const std::optional<std::int64_t> value = AsDim(index).constant();
  if (!value || *value < -size || *value >= size) return std::nullopt;
  return *value < 0 ? *value + size : *value;
}

Contents GatheredAt(const RuleContext& context, const std::optional<Ints>& positions) {
  if (!positions) return {};
  const Contents& source = KnownContents(context, 0);
  std::vector<Element> elements;
  for (const std::int64_t position : *positions) elements.push_back(ElementAt(source, position));
  return Listed(std::move(elements));
}

Contents ScatteredAt(const RuleContext& context, const std::optional<Ints>& positions) {
  const std::optional<std::int64_t> count = EvaluatedCount(context.InputShape(0));
  if (!positions || !count || context.String("reduction", "none") != "none") return {};
  std::vector<Element> elements;
  elements.reserve(*count);
  for (std::int64_t i = 0; i < *count; ++i) {
    elements.push_back(ElementAt(KnownContents(context, 0), i));
  }
  std::vector<bool> written(*count);
  for (std::int64_t i = 0; i < std::ssize(*positions); ++i) {
    const std::int64_t position = (*positions)[i];
    if (written[position]) return {};  // Which update wins is not defined.
    written[position] = true;
    elements[position] = ElementAt(KnownContents(context, 2), i);
  }
  return Listed(std::move(elements));
}

}  // namespace bbc::core::tensor_rules
