#include "check/calls/input_sizes.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "bindings/notation.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "diag/checks/driver.h"
#include "diag/checks/interface.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ir/locate.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

template <typename T>
std::string SuggestKey(std::string_view name, const std::map<std::string_view, T>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const auto& entry : known) names.push_back(entry.first);
  return names.empty() ? "leave it out" : SuggestName(name, names);
}

// The symbol that a dim consists of, if any.
SymbolId LoneSymbol(const DimEnv& env, Dim dim) {
  const std::vector<SymbolId> symbols = SymbolsOf(dim);
  return symbols.size() == 1 && env.SymbolDim(symbols[0]) == dim ? symbols[0] : SymbolId();
}

}  // namespace

std::map<std::string_view, ValueId> InputsByName(const Model& model) {
  std::map<std::string_view, ValueId> inputs;
  for (const BodyId entry : EntryPoints(model)) {
    for (const ValueId id : model.GraphOf(entry).inputs) inputs.emplace(model.values[id].name, id);
  }
  return inputs;
}

InputSizes::InputSizes(const Compilation& compilation, const Check& refusal)
    : compilation_(compilation),
      refusal_(refusal),
      env_(*compilation.solution.env),
      sizes_(env_.symbol_count()) {}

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

  InputSizes sizes(compilation, checks::kInvalidSizes);
  for (const auto& [name, size] : dims) {
    if (const auto dim = known.find(name); dim != known.end()) {
      sizes.SetDim(dim->second, size, findings);
    } else if (const SymbolId id = sizes.env_.FindSymbol(name);
               id && sizes.env_.symbol(id).stage == DimStage::kData) {
      sizes.SetDim({.name = name, .dim = sizes.env_.SymbolDim(id)}, size, findings);
    } else {
      sizes.Refuse(fmt::format("the model has no input dim `{}`", name), SuggestKey(name, known),
                   findings);
    }
  }
  sizes.DeriveDims();
  sizes.CheckComplete(findings);
  sizes.CheckAssumptions(findings);
  sizes.CheckRequirements(findings);
  sizes.CheckBounds(findings);
  return sizes;
}

InputSizes InputSizes::FromShapes(const Compilation& compilation, const Shapes& shapes,
                                  Findings& findings) {
  InputSizes sizes(compilation, checks::kInvalidSizes);
  sizes.SetShapes(shapes, findings);
  sizes.CheckComplete(findings);
  sizes.CheckAssumptions(findings);
  sizes.CheckRequirements(findings);
  sizes.CheckBounds(findings);
  return sizes;
}

void InputSizes::CheckCall(const Compilation& compilation, const Shapes& shapes,
                           Findings& findings) {
  InputSizes sizes(compilation, checks::kFeedMismatch);
  sizes.SetShapes(shapes, findings);
  sizes.CheckRequirements(findings);
  sizes.CheckBounds(findings);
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

void InputSizes::SetShapes(const Shapes& shapes, Findings& findings) {
  const std::map<std::string_view, ValueId> inputs = InputsByName(compilation_.model);
  std::map<ValueId, std::span<const std::int64_t>> given;
  for (const auto& [name, shape] : shapes) {
    if (const auto input = inputs.find(name); input != inputs.end()) {
      given.emplace(input->second, shape);
    } else {
      Refuse(fmt::format("the model has no input `{}`", name), SuggestKey(name, inputs), findings);
    }
  }
  // A dim takes the size that most inputs give it, so that the odd one out is blamed.
  std::map<std::pair<SymbolId, std::int64_t>, std::vector<std::string>> votes;
  for (const auto& [input, sizes] : given) {
    const Shape& shape = compilation_.solution.values[input].fact->shape;
    for (std::size_t axis = 0; axis < sizes.size() && sizes.size() == shape.dims().size(); ++axis) {
      const SymbolId symbol = LoneSymbol(env_, shape.dims()[axis]);
      if (!symbol || sizes[axis] < 0) continue;
      std::vector<std::string>& voters = votes[{symbol, sizes[axis]}];
      const std::string name = fmt::format("`{}`", compilation_.model.values[input].name);
      if (voters.empty() || voters.back() != name) voters.push_back(name);
      if (voters.size() <= givers_[symbol].size()) continue;
      if (SizeOf(symbol) == sizes[axis]) {
        givers_[symbol].push_back(name);
      } else {
        givers_[symbol] = voters;
        sizes_[symbol.index()] = sizes[axis];
      }
    }
  }
  DeriveDims();
  for (const auto& [input, sizes] : given) CheckShape(input, sizes, findings);
}

void InputSizes::CheckShape(ValueId input, std::span<const std::int64_t> given,
                            Findings& findings) const {
  const Shape& shape = compilation_.solution.values[input].fact->shape;
  const auto refuse = [&](const std::string& detail) {
    findings.Report(refusal_, {.message = fmt::format("input `{}` is {}, but was given [{}]{}",
                                                      compilation_.model.values[input].name, shape,
                                                      fmt::join(given, ", "), detail),
                               .place = PlaceOf(compilation_.model, input),
                               .help = "give it a shape that fits"});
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

void InputSizes::DeriveDims() {
  const Solution& solution = compilation_.solution;
  for (bool changed = !compilation_.spec.dims.empty(); std::exchange(changed, false);) {
    for (const InputDim& dim : solution.input_dims) {
      const BoundDim* bound = FindBoundDim(compilation_.spec, dim);
      if (bound == nullptr || bound->second.formula.empty() || SizeOf(dim.dim)) continue;
      const std::optional<std::int64_t> size =
          SizeOf(InputFormula(solution, bound->second.formula));
      sizes_[env_.FindSymbol(dim.name).index()] = size;
      changed |= size.has_value();
    }
  }
}

void InputSizes::CheckBounds(Findings& findings) const {
  if (findings.has_errors()) return;
  for (const InputDim& dim : compilation_.solution.input_dims) {
    const BoundDim* bound = FindBoundDim(compilation_.spec, dim);
    if (bound == nullptr || dim.dim.constant()) continue;
    CheckBound(env_.FindSymbol(dim.name), bound->second, findings);
  }
  for (const SymbolId id : IdRange<SymbolId>(0, sizes_.size())) {
    if (SizeOf(id) && env_.symbol(id).stage == DimStage::kData) CheckDataDim(id, findings);
  }
}

void InputSizes::CheckBound(SymbolId symbol, const DimSpec& bound, Findings& findings) const {
  const std::optional<std::int64_t> size = SizeOf(symbol);
  if (!size) return;
  const Dim formula = InputFormula(compilation_.solution, bound.formula);
  const std::int64_t derived = SizeOf(formula).value_or(*size);
  if (derived == *size && bound.range().Contains(*size)) return;
  Refuse(fmt::format("{}, but it is bound to {}{}", DescribeSizes({&symbol, 1}), ToString(bound),
                     derived == *size ? "" : fmt::format(", which is {}", derived)),
         "keep to the bound sizes, or compile the model with others", findings);
}

void InputSizes::CheckDataDim(SymbolId symbol, Findings& findings) const {
  const Symbol& own = env_.symbol(symbol);
  const std::int64_t size = SizeOf(symbol).value_or(0);
  const std::int64_t least = SizeOf(own.min).value_or(size);
  const std::int64_t most = SizeOf(own.max).value_or(size);
  if (size < least || size > most) {
    Refuse(fmt::format("`{}` is {}, but at these input sizes it is {} {}", own.name, size,
                       size < least ? "at least" : "at most", size < least ? least : most),
           "give a size that it can have", findings);
  } else if (const DimSpec* promise =
                 FindPromise(compilation_.spec, compilation_.solution, symbol)) {
    CheckBound(symbol, *promise, findings);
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

void InputSizes::CheckAssumptions(Findings& findings) const {
  if (findings.has_errors()) return;
  for (const SizeCondition& entry : compilation_.solution.assumptions) {
    if (auto violation = Violation(entry, "the derived shapes assume",
                                   "compile the original model with these sizes fixed")) {
      findings.Report(checks::kAssumptionViolated, std::move(*violation));
    }
  }
}

void InputSizes::CheckRequirements(Findings& findings) const {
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
  const std::vector<SymbolId> symbols = SymbolsOf(entry.condition);
  if (!std::ranges::all_of(symbols, [&](SymbolId id) { return SizeOf(id).has_value(); })) {
    return std::nullopt;
  }
  // One that overflows or divides by zero is not met.
  if (Evaluate(entry.condition, [&](SymbolId id) { return SizeOf(id); }).value_or(false)) {
    return std::nullopt;
  }
  const Model& model = compilation_.model;
  std::string message =
      fmt::format("{} `{}`, but {}", subject, entry.condition, DescribeSizes(symbols));
  if (entry.node) return DiagnosticAt(model, entry.node, std::move(message), std::string(help));
  return Diagnostic{
      .message = std::move(message), .place = {.file = model.file}, .help = std::string(help)};
}

std::string InputSizes::DescribeSizes(std::span<const SymbolId> symbols) const {
  std::vector<std::string> words;
  for (const SymbolId id : symbols) {
    const std::optional<std::int64_t> size = SizeOf(id);
    if (!size) continue;
    words.push_back(fmt::format("`{}` is {}", env_.symbol(id).name, *size));
    if (givers_.contains(id)) words.back() += " in " + JoinWords(givers_.at(id), "and");
  }
  return JoinWords(words, "and");
}

void InputSizes::Refuse(std::string message, std::string help, Findings& findings) const {
  findings.Report(refusal_, {.message = std::move(message),
                             .place = {.file = compilation_.model.file},
                             .help = std::move(help)});
}

}  // namespace bbc::core
