#include "query/input_sizes.h"

#include <utility>

#include "base/text.h"
#include "diag/checks/driver.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ir/locate.h"
#include "query/describe.h"

namespace bbc::core {
namespace {

template <typename T>
std::string SuggestKey(std::string_view name, const std::map<std::string_view, T>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const auto& entry : known) names.push_back(entry.first);
  return names.empty() ? "leave it out" : SuggestName(name, names);
}

}  // namespace

InputSizes::InputSizes(const Compilation& compilation)
    : compilation_(compilation), env_(*compilation.solution.env), sizes_(env_.symbol_count()) {}

InputSizes InputSizes::FromDims(const Compilation& compilation,
                                const std::map<std::string, std::int64_t>& dims,
                                Findings& findings) {
  std::map<std::string_view, InputDim> known;
  for (const InputDim& dim : compilation.solution.input_dims) known.emplace(dim.name, dim);
  for (const InputDim& dim : compilation.solution.input_dims) {
    if (!dim.declared_name.empty()) known.emplace(dim.declared_name, dim);
  }
  for (const auto& [name, size] : compilation.fixed_earlier) {
    known.emplace(name, InputDim{.name = name, .dim = size});
  }

  InputSizes sizes(compilation);
  for (const auto& [name, size] : dims) {
    if (const auto dim = known.find(name); dim != known.end()) {
      sizes.SetDim(dim->second, size, findings);
    } else {
      sizes.Refuse(fmt::format("the model has no input dim `{}`", name), SuggestKey(name, known),
                   findings);
    }
  }
  sizes.CheckComplete(findings);
  sizes.CheckConditions(findings);
  return sizes;
}

InputSizes InputSizes::FromShapes(const Compilation& compilation, const Shapes& shapes,
                                  Findings& findings) {
  std::map<std::string_view, ValueId> inputs;
  if (const Graph* graph = EntryGraph(compilation.model)) {
    for (const ValueId id : graph->inputs) inputs.emplace(compilation.model.values[id].name, id);
  }

  InputSizes sizes(compilation);
  for (const auto& [name, shape] : shapes) {
    if (const auto input = inputs.find(name); input != inputs.end()) {
      sizes.SetSymbols(compilation.solution.values[input->second].fact->shape, shape);
    } else {
      sizes.Refuse(fmt::format("the model has no input `{}`", name), SuggestKey(name, inputs),
                   findings);
    }
  }
  for (const auto& [name, shape] : shapes) {
    if (inputs.contains(name)) sizes.CheckShape(inputs[name], shape, findings);
  }
  sizes.CheckComplete(findings);
  sizes.CheckConditions(findings);
  return sizes;
}

std::optional<std::vector<std::int64_t>> InputSizes::ShapeOf(const SolvedValue& value) const {
  if (value.fact == nullptr || !value.fact->shape.ranked()) return std::nullopt;
  std::vector<std::int64_t> shape;
  shape.reserve(value.fact->shape.dims().size());
  for (const Dim dim : value.fact->shape.dims()) {
    const std::optional<std::int64_t> size = SizeOf(dim);
    // A branch that is not taken at these sizes may have a negative one.
    if (!size || *size < 0) return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

std::optional<std::int64_t> InputSizes::SizeOf(Dim dim) const {
  return Evaluate(dim, [&](SymbolId id) { return SizeOf(id); });
}

void InputSizes::SetDim(const InputDim& dim, std::int64_t size, Findings& findings) {
  const std::optional<std::int64_t> earlier = SizeOf(dim.dim);
  if (size < 0) {
    Refuse(fmt::format("`{}` is {}, and no size is negative", dim.name, size),
           "give a size of 0 or more", findings);
  } else if (earlier && *earlier != size) {
    Refuse(fmt::format("`{}` is {}, but it was fixed to {}", dim.name, size, *earlier),
           "use that size, or compile the original model for this one", findings);
  } else if (const SymbolId id = env_.FindSymbol(dim.name); id && !earlier) {
    sizes_[id.index()] = size;
  }
}

void InputSizes::SetSymbols(const Shape& shape, std::span<const std::int64_t> given) {
  if (shape.dims().size() != given.size()) return;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::vector<SymbolId> symbols = SymbolsOf(shape[axis]);
    if (symbols.size() != 1 || env_.SymbolDim(symbols[0]) != shape[axis]) continue;
    if (!SizeOf(symbols[0])) sizes_[symbols[0].index()] = given[axis];
  }
}

void InputSizes::CheckShape(ValueId input, std::span<const std::int64_t> given,
                            Findings& findings) const {
  const Shape& shape = compilation_.solution.values[input].fact->shape;
  const auto refuse = [&](const std::string& detail) {
    Refuse(
        fmt::format("input `{}` is {}, but was given [{}]{}", compilation_.model.values[input].name,
                    shape, fmt::join(given, ", "), detail),
        "give it a shape that fits", findings);
  };
  if (!shape.ranked()) return;
  if (shape.dims().size() != given.size()) {
    refuse("");
    return;
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (given[axis] >= 0 && SizeOf(shape[axis]).value_or(given[axis]) == given[axis]) continue;
    const std::string sizes = DescribeSizes(SymbolsOf(shape[axis]));
    refuse(sizes.empty() || given[axis] < 0 ? "" : ", and " + sizes);
    return;
  }
}

void InputSizes::CheckComplete(Findings& findings) const {
  if (findings.has_errors()) return;
  std::vector<std::string> missing;
  for (const InputDim& dim : compilation_.solution.input_dims) {
    if (SizeOf(dim.dim)) continue;
    missing.push_back(fmt::format("`{}` (axis {} of `{}`)", dim.name, dim.axis,
                                  compilation_.model.values[dim.input].name));
  }
  if (missing.empty()) return;
  Refuse(fmt::format("no size was given for {}", JoinWords(missing, "and")),
         "give a size for each input dim that the model leaves open", findings);
}

void InputSizes::CheckConditions(Findings& findings) const {
  if (findings.has_errors()) return;
  for (const SizeCondition& entry : compilation_.solution.assumptions) {
    if (auto violation = Violation(entry, "the derived shapes assume",
                                   "compile the original model with these sizes fixed")) {
      findings.Report(checks::kAssumptionViolated, std::move(*violation));
    }
  }
  // The requirements were derived under the assumptions.
  if (findings.has_errors()) return;
  for (const SizeCondition& entry : compilation_.solution.requirements) {
    if (auto violation = Violation(entry, "this model needs",
                                   "use sizes that meet it, or export the model for these")) {
      findings.Report(checks::kRequirementViolated, std::move(*violation));
    }
  }
}

std::optional<Diagnostic> InputSizes::Violation(const SizeCondition& entry,
                                                std::string_view subject,
                                                std::string_view help) const {
  // One that overflows or divides by zero is not met.
  if (Evaluate(entry.condition, [&](SymbolId id) { return SizeOf(id); }).value_or(false)) {
    return std::nullopt;
  }
  const Model& model = compilation_.model;
  std::string message = fmt::format("{} `{}`, but {}", subject, entry.condition,
                                    DescribeSizes(SymbolsOf(entry.condition)));
  if (entry.node) return DiagnosticAt(model, entry.node, std::move(message), std::string(help));
  return Diagnostic{
      .message = std::move(message), .place = {.file = model.file}, .help = std::string(help)};
}

std::string InputSizes::DescribeSizes(std::span<const SymbolId> symbols) const {
  std::vector<std::string> words;
  for (const SymbolId id : symbols) {
    if (const auto size = SizeOf(id)) {
      words.push_back(fmt::format("`{}` is {}", env_.symbol(id).name, *size));
    }
  }
  return JoinWords(words, "and");
}

void InputSizes::Refuse(std::string message, std::string help, Findings& findings) const {
  findings.Report(checks::kInvalidSizes, {.message = std::move(message),
                                          .place = {.file = compilation_.model.file},
                                          .help = std::move(help)});
}

}  // namespace bbc::core
