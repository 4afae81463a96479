#include "check/data/facts.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <variant>

#include "check/sizes/promised_sizes.h"

namespace bbc::core {

std::string_view OnnxOpName(const Model& model, NodeId node) {
  const Op& op = model.OpOf(node);
  return op.domain.empty() && op.standard() && !op.callee ? op.name : std::string_view();
}

ValueId OperandOf(const Model& model, NodeId node, int input) {
  const auto& inputs = model.nodes[node].inputs;
  return input < std::ssize(inputs) ? inputs[input] : ValueId();
}

std::int64_t IntAttributeOf(const Node& node, std::string_view name, std::int64_t fallback) {
  const Attribute* found = FindAttribute(node.attributes, name);
  return found == nullptr || found->ints.empty() ? fallback : found->ints.front();
}

const Fact& CertainFact(const Compilation& compilation, ValueId value) {
  const Solution& solution = compilation.certain();
  return *(value ? solution.values[value].fact : solution.facts->unknown());
}

ElementType CertainElementType(const Compilation& compilation, ValueId value) {
  return value ? ElementOf(compilation.certain().values[value].type) : ElementType::kUndefined;
}

bool IsLiveNode(const Compilation& compilation, NodeId node) {
  const auto& outputs = compilation.model.nodes[node].outputs;
  if (compilation.model.nodes[node].broken || outputs.empty() || !outputs.front()) return false;
  const SolvedValue& result = compilation.certain().values[outputs.front()];
  return !result.unreached && !result.poisoned;
}

std::vector<Element> ElementsOf(const Compilation& compilation, ValueId value) {
  const Fact& fact = CertainFact(compilation, value);
  if (!fact.stored) return fact.contents.elements;
  const Model& model = compilation.model;
  return model.storage->Read(model.tensors[fact.stored]).value_or(std::vector<Element>());
}

IntegerSpan SpanOfElements(const Compilation& compilation, ValueId value) {
  const Contents& contents = CertainFact(compilation, value).contents;
  std::optional<IntegerSpan> span;
  for (const Element& element : ElementsOf(compilation, value)) {
    const Dim* each = std::get_if<Dim>(&element);
    if (each == nullptr) return {};
    span = span ? IntegerSpan{Min(span->min, *each), Max(span->max, *each)}
                : IntegerSpan{*each, *each};
  }
  return span.value_or(IntegerSpan{contents.least, contents.greatest});
}

std::optional<IntegerSpan> IntegersOfType(ElementType type) {
  if (type == ElementType::kF16) return IntegerSpan{-2048, 2048};
  if (type == ElementType::kBF16) return IntegerSpan{-256, 256};
  if (!IsInteger(type)) return std::nullopt;
  const int bits = std::min(BitWidth(type) - (IsSigned(type) ? 1 : 0), 63);
  const std::int64_t max = std::numeric_limits<std::int64_t>::max() >> (63 - bits);
  return IntegerSpan{IsSigned(type) ? -max - 1 : 0, max};
}

std::optional<NamedSizes> BreakingBoundSizes(const Compilation& compilation,
                                             const Solution& solution, Cond condition) {
  if (!condition.known() || condition.is_true()) return std::nullopt;
  const PromisedSizes promised(compilation.spec, solution);
  const auto is_bound = [&](SymbolId symbol) { return promised.IsBound(symbol); };
  if (std::ranges::all_of(SymbolsOf(condition), is_bound)) {
    return SizeSearch(*solution.env, ServedSizes(compilation.spec, solution)).Breaking(condition);
  }
  const std::optional<Witness> witness = promised.Breaking(condition);
  if (!witness) return std::nullopt;
  NamedSizes sizes;
  for (const auto& [symbol, size] : *witness) sizes[solution.env->symbol(symbol).name] = size;
  return sizes;
}

}  // namespace bbc::core
