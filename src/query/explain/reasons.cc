#include "query/explain/reasons.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <variant>

#include "bindings/notation.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ir/locate.h"
#include "query/explain/lineage.h"
#include "solve/explain/type_origin.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxSpeltElements = 8;

std::string BindingSite(const Place& place) {
  return place.line > 0 ? fmt::format(" in {}:{}", place.file, place.line) : "";
}

std::string SourceKind(const Model& model, const Value& value) {
  const Graph& graph = model.graphs[value.graph];
  if (value.kind == ValueKind::kWeight) return "a weight";
  if (value.kind != ValueKind::kInput) return "the model does not define it properly";
  if (graph.owner) {
    return fmt::format("an input of the {} of {}", graph.attribute, NameNode(model, graph.owner));
  }
  if (graph.body == model.main) return "an input of the model";
  return fmt::format("an input of function `{}`", model.bodies[graph.body].name);
}

bool InputHasDim(const Model& model, ValueId input, const InputDim& dim) {
  if (dim.input == input) return true;
  const Value& value = model.values[input];
  if (value.graph != model.values[dim.input].graph || dim.declared_name.empty()) return false;
  return value.declared != nullptr && value.declared->shape &&
         std::ranges::count(*value.declared->shape, dim.declared_name, &DeclaredDim::name) > 0;
}

std::string SpellElement(const Element& element) {
  if (const auto* ratio = std::get_if<Ratio>(&element)) {
    return ratio->denominator == Dim(1)
               ? ToString(ratio->numerator)
               : fmt::format("({})/({})", ratio->numerator, ratio->denominator);
  }
  if (const auto* number = std::get_if<double>(&element)) return fmt::format("{:g}", *number);
  if (const auto* truth = std::get_if<Cond>(&element)) return ToString(*truth);
  return ToString(std::get<Dim>(element));
}

// Of stored tensors, only sizes and indices explain a shape.
std::vector<Element> KnownElements(const Model& model, const Fact& fact) {
  if (!fact.stored || model.tensors[fact.stored].element != ElementType::kI64) {
    return fact.contents.elements;
  }
  return model.storage->Read(model.tensors[fact.stored]).value_or(std::vector<Element>());
}

// Sizes that first appear in the node's result.
void AddNewSymbolReasons(const Compilation& compilation, ValueId value,
                         std::vector<std::string>& reasons) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.solution;
  std::set<SymbolId> symbols = SymbolsOfFact(*solution.values[value].fact);
  for (const ValueId operand : model.nodes[model.values[value].producer].inputs) {
    if (!operand) continue;
    for (const SymbolId old : SymbolsOfFact(*solution.values[operand].fact)) symbols.erase(old);
  }
  for (const SymbolId id : symbols) {
    const Symbol& symbol = solution.env->symbol(id);
    if (symbol.stage != DimStage::kData) continue;
    reasons.push_back(fmt::format("`{}` depends on data: at least {}{}", symbol.name, symbol.min,
                                  symbol.max.known() ? ", at most " + ToString(symbol.max) : ""));
    if (const DimSpec* promise = FindPromise(compilation.spec, solution, id)) {
      reasons.push_back(fmt::format("`{}` is bound to {}{}", symbol.name, ToString(*promise),
                                    BindingSite(promise->place)));
    }
  }
}

// Why the node's result says less than it might; empty if it does not.
std::string ShortfallReason(const Compilation& compilation, ValueId value) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.solution;
  const NodeId node = model.values[value].producer;
  const auto poisoned = [&](ValueId each) { return each && solution.values[each].poisoned; };
  if (poisoned(value)) {
    return std::ranges::any_of(model.nodes[node].inputs, poisoned)
               ? "an earlier error leaves it unknown"
               : "this node has an error";
  }
  if (solution.values[value].unreached) return "this node never runs";
  if (solution.unknown_ops.contains(model.nodes[node].op)) {
    return fmt::format("`{}` has no rule, so only the model's declaration of the value counts",
                       QualifiedName(model.OpOf(node)));
  }
  const auto given = solution.first_unknowns.find(node);
  return given == solution.first_unknowns.end() ? "" : fmt::format("unknown: {}", given->second);
}

}  // namespace

std::vector<std::string> SourceReasons(const Compilation& compilation, ValueId value) {
  const Model& model = compilation.model;
  std::vector<std::string> reasons = {SourceKind(model, model.values[value])};
  if (const std::string contents = ContentsReason(compilation, value); !contents.empty()) {
    reasons.front() += " that " + contents;
  }
  if (model.values[value].kind != ValueKind::kInput) return reasons;

  const auto given = compilation.spec.inputs.find(std::string(model.values[value].name));
  if (given != compilation.spec.inputs.end() && compilation.problem.inputs.contains(value)) {
    reasons.push_back("typed by the bindings" + BindingSite(given->second.place));
  }
  for (const InputDim& dim : compilation.solution.input_dims) {
    const BoundDim* bound = FindBoundDim(compilation.spec, dim);
    if (bound == nullptr || !InputHasDim(model, value, dim)) continue;
    reasons.push_back(fmt::format("`{}` is bound to {}{}", dim.name, ToString(bound->second),
                                  BindingSite(bound->second.place)));
  }
  return reasons;
}

std::vector<std::string> ResultReasons(const Compilation& compilation, ValueId value) {
  const Solution& solution = compilation.solution;
  const NodeId node = compilation.model.values[value].producer;
  std::vector<std::string> reasons = {ShortfallReason(compilation, value),
                                      ContentsReason(compilation, value)};
  std::erase(reasons, "");
  AddNewSymbolReasons(compilation, value, reasons);
  for (const SizeCondition& entry : solution.requirements) {
    if (entry.node == node) reasons.push_back(fmt::format("requires `{}`", entry.condition));
  }
  for (const SizeCondition& entry : solution.assumptions) {
    if (entry.node == node) reasons.push_back(fmt::format("assumes `{}`", entry.condition));
  }
  return reasons;
}

std::string TypeReason(const Compilation& compilation, ValueId value) {
  const Model& model = compilation.model;
  const TypeOrigin& origin = compilation.solution.type_origins[value];
  const bool is_own = origin.shared < 0 && origin.value == value &&
                      (!origin.node || origin.node == model.values[value].producer);
  const std::string source = is_own ? "" : NameTypeOrigin(model, compilation.solution, origin);
  return source.empty() ? "" : "its type comes from " + source;
}

std::string ContentsReason(const Compilation& compilation, ValueId value) {
  const Fact& fact = *compilation.solution.values[value].fact;
  const std::vector<Element> elements = KnownElements(compilation.model, fact);
  if (elements.empty() || elements.size() > kMaxSpeltElements) return "";
  // A fill says nothing about the shape that it fills.
  if (fact.contents.uniform && !fact.shape.Static()) return "";
  std::vector<std::string> words;
  words.reserve(elements.size());
  for (const Element& element : elements) words.push_back(SpellElement(element));
  if (std::ranges::count(words, "?") > 0) return "";
  if (fact.shape.rank() == 0) return "holds " + words.front();
  if (elements.size() == 1 && fact.shape.ElementCount() != Dim(1)) {
    return "is filled with " + words.front();
  }
  return fmt::format("holds [{}]", fmt::join(words, ", "));
}

std::set<SymbolId> SymbolsOfFact(const Fact& fact) {
  std::set<SymbolId> symbols;
  const auto add = [&](auto formula) {
    for (const SymbolId symbol : SymbolsOf(formula)) symbols.insert(symbol);
    return formula;
  };
  std::ranges::for_each(fact.shape.dims(), add);
  MapDims(fact.contents, {.dim = add, .cond = add});
  return symbols;
}

}  // namespace bbc::core
