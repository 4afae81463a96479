#include "rewrite/evaluate/evaluator.h"

#include <algorithm>
#include <utility>

#include "base/checked.h"
#include "rewrite/evaluate/kernels.h"

namespace bbc::core::rewrite {
namespace {

// docs/simplify.md states these.
constexpr std::int64_t kLargestResult = std::int64_t{1} << 28;
constexpr std::int64_t kLargestPassingBytes = std::int64_t{1} << 24;
constexpr std::int64_t kMaxPassingNodes = 32;
constexpr std::size_t kMaxFoldedResults = 1024;

}  // namespace

bool Evaluator::HasConstantOperands(const Site& site) const {
  const ValueIds& inputs = site.node().inputs;
  return !inputs.empty() && std::ranges::all_of(inputs, [&](ValueId input) {
    return !input || site.IsConstant(input) || computable_.contains(input);
  });
}

Evaluator::Cost Evaluator::CostOfOperands(const Site& site) const {
  Cost total;
  for (const ValueId input : site.node().inputs) {
    if (!input) continue;
    total.outside |= site.draft().values[input].outside;
    const auto found = computable_.find(input);
    if (site.IsConstant(input) || found == computable_.end()) continue;
    total.nodes += found->second.nodes;
    total.bytes += found->second.bytes;
    total.outside |= found->second.outside;
  }
  return total;
}

std::string_view Evaluator::Admit(const Site& site) {
  if (site.op().Is(OpProperty::kRandom)) return "it is random";
  if (site.op().Is(OpProperty::kQuantizes)) return "it is a quantisation op";
  if (FindKernel(site.kind()) == nullptr) return kNotExact;
  Cost cost = CostOfOperands(site);
  const std::int64_t bytes = BytesOfResults(site);
  if (cost.nodes > kMaxPassingNodes || cost.bytes > kLargestPassingBytes ||
      bytes > kLargestResult || site.node().outputs.size() > kMaxFoldedResults) {
    return "it is too large to compute";
  }
  ++cost.nodes;
  cost.bytes += bytes;
  for (const ValueId output : site.node().outputs) {
    if (output && site.ShapeOf(output).Static() && IsWorthReading(site)) computable_[output] = cost;
  }
  return "";
}

std::int64_t Evaluator::BytesOfResults(const Site& site) {
  std::int64_t total = 0;
  for (const ValueId output : site.node().outputs) {
    const std::optional<Ints> dims = site.ShapeOf(output).Static();
    if (!dims) continue;
    const std::int64_t count =
        std::min(CheckedProduct(*dims).value_or(kLargestResult + 1), kLargestResult + 1);
    total += count * std::max(BitWidth(site.TypeOf(output)) / 8, 1);
  }
  return total;
}

bool Evaluator::IsWorthReading(const Site& site) const {
  return std::ranges::all_of(site.node().inputs, [&](ValueId input) {
    if (!input) return true;
    const bool goes = site.draft().values[input].uses == 1;
    return site.draft().BytesOf(input) <= (goes ? kLargestResult : kLargestPassingBytes);
  });
}

bool Evaluator::ReadsOutside(const Site& site) const { return CostOfOperands(site).outside; }

std::optional<Dense> Evaluator::Passing(const Site& site, ValueId value) {
  if (const auto found = passed_.find(value); found != passed_.end()) return found->second;
  const Site producer(site.scene(), site.draft().values[value].producer);
  const ValueIds& outputs = producer.node().outputs;
  std::optional<Dense> data =
      Evaluate(producer, static_cast<int>(std::ranges::find(outputs, value) - outputs.begin()));
  if (!data) return data;
  if (passed_bytes_ > 4 * kLargestPassingBytes) {
    passed_.clear();
    passed_bytes_ = 0;
  }
  passed_bytes_ += std::ssize(data->bytes());
  passed_.emplace(value, *data);
  return data;
}

std::optional<Dense> Evaluator::Evaluate(const Site& site, int output) {
  const ValueId result = site.node().outputs[output];
  Call call{.site = site, .output = output, .type = site.TypeOf(result)};
  if (!Dense::Holds(call.type) || !site.FactOf(result).form.plain()) return std::nullopt;
  for (const ValueId input : site.node().inputs) {
    std::optional<Dense>& operand = call.operands.emplace_back();
    if (!input) continue;
    if (const Dense* data = site.Data(input)) {
      operand = *data;
    } else if (computable_.contains(input)) {
      operand = Passing(site, input);
    }
    if (!operand) return std::nullopt;
  }
  const std::optional<Ints> dims = site.ShapeOf(result).Static();
  const Kernel* kernel = FindKernel(site.kind());
  std::optional<Dense> data;
  if (dims || kernel->finds_shape) {
    call.dims = dims.value_or(Ints());
    data = kernel->run(call);
  }
  if (data && data->element() == call.type && (!dims || data->dims() == *dims) &&
      CheckedProduct(data->dims()) == data->count()) {
    return data;
  }
  computable_.erase(result);
  return std::nullopt;
}

}  // namespace bbc::core::rewrite
