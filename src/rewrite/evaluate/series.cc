// Ops that add up. The order in which a runtime does so matters unless all is in small integers,
// so these take nothing else.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "rewrite/evaluate/kernels.h"

namespace bbc::core::rewrite {
namespace {

using Integers = std::vector<std::int64_t>;

// Sums of up to this are exact in f32.
constexpr std::int64_t kLargestSum = std::int64_t{1} << 24;

bool IsSummed(ElementType type) {
  return type == ElementType::kF32 || type == ElementType::kF64 || type == ElementType::kI32 ||
         type == ElementType::kI64;
}

std::optional<Integers> SmallIntegers(const Dense* data) {
  if (data == nullptr || !IsSummed(data->element())) return std::nullopt;
  Integers values(data->count());
  const bool is_real = IsFloat(data->element());
  for (std::int64_t i = 0; i < data->count(); ++i) {
    const double value = is_real ? data->RealAt(i) : static_cast<double>(data->IntAt(i));
    if (value != std::trunc(value) || std::abs(value) > kLargestSum ||
        (value == 0 && std::signbit(value))) {
      return std::nullopt;
    }
    values[i] = static_cast<std::int64_t>(value);
  }
  return values;
}

bool AnySumIsSmall(const Integers& values) {
  std::int64_t total = 0;
  for (const std::int64_t value : values) total += std::abs(value);
  return total <= kLargestSum;
}

Dense FromIntegers(ElementType type, const Ints& dims, const Integers& values) {
  if (!IsFloat(type)) return Dense::OfInts(type, dims, values);
  return Dense::OfReals(type, dims, std::vector<double>(values.begin(), values.end()));
}

// For each axis of the operand, how far a step along it moves in the result.
std::optional<Ints> ReducedStrides(const Call& call) {
  const Dense& data = *call[0];
  const bool is_sum = call.site.kind() == "ReduceSum";
  const std::optional<Ints> axes = call.site.List("axes", 1, is_sum ? 13 : 18);
  if (!axes || call.site.Int("noop_with_empty_axes", 0) != 0) return std::nullopt;
  Ints kept = axes->empty() ? Ints(data.rank(), 1) : data.dims();
  for (const std::int64_t axis : *axes) {
    if (axis < -data.rank() || axis >= data.rank()) return std::nullopt;
    kept[(axis + data.rank()) % data.rank()] = 1;
  }
  if (CountOf(kept) != CountOf(call.dims)) return std::nullopt;
  Ints strides = StridesOf(kept);
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (kept[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

std::int64_t Reduced(std::string_view op, std::int64_t a, std::int64_t b) {
  if (op == "ReduceSum") return a + b;
  if (op == "ReduceProd") return a * b;
  return op == "ReduceMax" ? std::max(a, b) : std::min(a, b);
}

}  // namespace

Computed RunRange(const Call& call) {
  constexpr std::int64_t kLongestUnforeseen = std::int64_t{1} << 16;
  Integers ends;
  for (const int input : {0, 1, 2}) {
    const std::optional<Integers> value = SmallIntegers(call[input]);
    if (!value || value->size() != 1) return std::nullopt;
    ends.push_back(value->front());
  }
  const std::int64_t step = ends[2];
  if (step == 0 || std::abs(ends[1] - ends[0]) > kLargestSum) return std::nullopt;
  if (call.dims.empty() && (ends[1] - ends[0]) / step > kLongestUnforeseen) return std::nullopt;
  Integers values;
  for (std::int64_t value = ends[0]; step > 0 ? value < ends[1] : value > ends[1]; value += step) {
    values.push_back(value);
  }
  return FromIntegers(call.type, {std::ssize(values)}, values);
}

Computed RunCumSum(const Call& call) {
  const Dense& data = *call[0];
  const std::optional<Integers> values = SmallIntegers(&data);
  if (!values || !AnySumIsSmall(*values) || call[1]->count() != 1) return std::nullopt;
  const std::int64_t written = call[1]->IntAt(0);
  if (written < -data.rank() || written >= data.rank()) return std::nullopt;
  const std::int64_t axis = (written + data.rank()) % data.rank();
  const std::int64_t size = data.dims()[axis];
  const std::int64_t stride = CountOf(data.dims(), axis + 1);
  const bool reverse = call.site.Int("reverse", 0) != 0;
  const bool exclusive = call.site.Int("exclusive", 0) != 0;
  Integers sums(values->size());
  for (std::int64_t done = 0; done < data.count(); ++done) {
    const std::int64_t i = reverse ? data.count() - 1 - done : done;
    if (!exclusive) sums[i] = (*values)[i];
    if (i / stride % size == (reverse ? size - 1 : 0)) continue;
    const std::int64_t before = reverse ? i + stride : i - stride;
    sums[i] += sums[before] + (exclusive ? (*values)[before] : 0);
  }
  return FromIntegers(call.type, call.dims, sums);
}

Computed RunReduce(const Call& call) {
  const Dense& data = *call[0];
  const std::string_view op = call.site.kind();
  const std::optional<Integers> values = SmallIntegers(&data);
  const std::optional<Ints> to = ReducedStrides(call);
  if (!values || !to || values->empty() || (op == "ReduceSum" && !AnySumIsSmall(*values)) ||
      (op == "ReduceProd" && std::ranges::min(*values) < 1)) {
    return std::nullopt;
  }
  const Ints from = StridesOf(data.dims());
  Integers results(CountOf(call.dims));
  std::vector<bool> started(results.size());
  for (std::int64_t i = 0; i < data.count(); ++i) {
    std::int64_t place = 0;
    for (int axis = 0; axis < data.rank(); ++axis) {
      place += i / from[axis] % data.dims()[axis] * (*to)[axis];
    }
    results[place] = started[place] ? Reduced(op, results[place], (*values)[i]) : (*values)[i];
    started[place] = true;
    if (std::abs(results[place]) > kLargestSum) return std::nullopt;
  }
  return FromIntegers(call.type, call.dims, results);
}

}  // namespace bbc::core::rewrite
