#include "solve/input_dims.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "fmt/format.h"
#include "solve/declarations.h"
#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

// Makes the symbols of the inputs' dims: one for each name, and one for each anonymous dim.
class InputDimMaker {
 public:
  explicit InputDimMaker(Solver& solver) : solver_(solver) {}

  // A name that is already an identifier must not lose it to one that is made into the same.
  // Of two equal dims, formulas then use the one that its author named.
  void ReserveIdentifiers(std::span<const DeclaredDim> dims) {
    for (const DeclaredDim& dim : dims) {
      const bool plain = std::ranges::all_of(
          dim.name, [](char each) { return absl::ascii_isalnum(each) || each == '_'; });
      if (plain && !IsPlaceholderDim(dim.name) &&
          !solver_.problem.renamed_dims.contains(dim.name)) {
        SymbolFor(dim.name);
      }
    }
  }

  Dim Make(const DeclaredDim& declared, ValueId input, int axis) {
    if (declared.size && *declared.size >= 0) return *declared.size;
    const bool anonymous = IsPlaceholderDim(declared.name);
    Entry unshared;
    if (anonymous) {
      unshared.symbol = NewSymbol(fmt::format("{}_dim{}", solver_.model.values[input].name, axis));
    }
    Entry& entry = anonymous ? unshared : SymbolFor(declared.name);
    if (entry.dim.known()) return entry.dim;
    InputDim made{.declared_name = std::string(anonymous ? "" : declared.name),
                  .name = ToString(entry.symbol),
                  .dim = entry.symbol,
                  .input = input,
                  .axis = axis};
    for (const std::string& name : {made.name, made.declared_name}) {
      const auto fixed = solver_.problem.fixed_dims.find(name);
      if (fixed != solver_.problem.fixed_dims.end()) made.dim = fixed->second;
    }
    entry.dim = made.dim;
    if (const auto size = made.dim.constant()) {
      solver_.solution.fixed_symbols.emplace(SymbolsOf(entry.symbol).front(), *size);
    }
    solver_.solution.input_dims.push_back(std::move(made));
    return entry.dim;
  }

 private:
  struct Entry {
    Dim symbol;
    Dim dim;  // Unknown until its first use.
  };

  Dim NewSymbol(std::string name) {
    constexpr std::int64_t kLargestFilledSize = 1 << 24;
    const Dim max = solver_.problem.filled_inputs.empty() ? Dim() : kLargestFilledSize;
    return solver_.solution.env->NewSymbol({.name = std::move(name), .max = max});
  }
  Entry& SymbolFor(std::string_view name) {
    Entry& entry = by_name_[name];
    if (!entry.symbol.known()) entry.symbol = NewSymbol(std::string(name));
    return entry;
  }

  Solver& solver_;
  absl::flat_hash_map<std::string_view, Entry> by_name_;
};

std::optional<std::span<const DeclaredDim>> ShapeOfInput(const Solver& solver, ValueId input) {
  const auto given = solver.problem.inputs.find(input);
  if (given != solver.problem.inputs.end()) {
    if (const auto& shape = given->second.shape) return *shape;
  }
  const DeclaredType* declared = solver.model.values[input].declared;
  return declared == nullptr || !solver.model.conventions.has_shapes ? std::nullopt
                                                                     : declared->shape;
}

// Each tensor of a sequence may have its own size for a named dim, so that name is no input dim.
bool HoldsOneTensor(const Value& input) {
  const Form form = input.declared != nullptr ? input.declared->form : Form();
  return !form.known() || form.plain() || form == Form().Inside(Container::kOptional) ||
         form == Form().Inside(Container::kSparse);
}

bool IsFormulaAxis(const Solver& solver, ValueId input, int axis) {
  const auto given = solver.problem.inputs.find(input);
  return given != solver.problem.inputs.end() &&
         std::ranges::count(given->second.formula_axes, axis) > 0;
}

Dim WithFixedDims(const Solution& solution, Dim dim) {
  return Substitute(dim, [&](SymbolId id) -> std::optional<Dim> {
    const auto fixed = solution.fixed_symbols.find(id);
    if (fixed == solution.fixed_symbols.end()) return std::nullopt;
    return fixed->second;
  });
}

Dim WithDerivedDims(const Solution& solution, Dim dim) {
  if (solution.derived_symbols.empty()) return dim;
  return Substitute(dim, [&](SymbolId id) -> std::optional<Dim> {
    const auto derived = solution.derived_symbols.find(id);
    if (derived == solution.derived_symbols.end()) return std::nullopt;
    return derived->second;
  });
}

// Its formula axes stay unknown.
Fact FactOfInput(const Solver& solver, ValueId input, InputDimMaker& dims) {
  const DeclaredType* declared = solver.model.values[input].declared;
  Fact fact;
  if (declared != nullptr && declared->form.known()) fact.form = declared->form;
  const bool single = HoldsOneTensor(solver.model.values[input]);
  if (const auto shape = ShapeOfInput(solver, input)) {
    Dims sizes;
    for (const DeclaredDim& dim : *shape) {
      const auto axis = static_cast<int>(sizes.size());
      const bool usable = single || dim.size.value_or(-1) >= 0;
      sizes.push_back(usable && !IsFormulaAxis(solver, input, axis) ? dims.Make(dim, input, axis)
                                                                    : Dim());
    }
    fact.shape = std::move(sizes);
  }
  return fact;
}

// One that is no formula of the other dims is a dim of that name.
void FillFormulaAxes(Solver& solver, ValueId input, InputDimMaker& dims, Fact& fact) {
  const auto given = solver.problem.inputs.find(input);
  if (given == solver.problem.inputs.end() || !given->second.shape) return;
  for (const int axis : given->second.formula_axes) {
    const DeclaredDim& written = given->second.shape->at(axis);
    Dim size = InputFormula(solver.solution, written.name);
    if (!size.known() || size.constant().value_or(0) < 0) size = dims.Make(written, input, axis);
    fact.shape = fact.shape.With(axis, size);
    if (const Cond exists = Ge(size, 0); exists.node() != nullptr) {
      solver.solution.axes_exist.push_back(exists);
    }
  }
}

// A dim whose formula is circular, negative or of unknown names stays free. The bindings' own check
// reports it.
void DeriveDims(Solver& solver) {
  Solution& solution = solver.solution;
  std::map<SymbolId, std::pair<InputDim*, std::string_view>> waiting;
  for (InputDim& dim : solution.input_dims) {
    auto formula = solver.problem.derived_dims.find(dim.declared_name);
    if (formula == solver.problem.derived_dims.end()) {
      formula = solver.problem.derived_dims.find(dim.name);
    }
    if (formula == solver.problem.derived_dims.end() || dim.dim.constant()) continue;
    waiting.emplace(SymbolsOf(dim.dim).front(), std::pair(&dim, std::string_view(formula->second)));
  }
  const auto waits = [&](SymbolId id) { return waiting.contains(id); };
  for (std::size_t before = 0; before != waiting.size();) {
    before = waiting.size();
    for (auto entry = waiting.begin(); entry != waiting.end();) {
      const Dim size = InputFormula(solution, entry->second.second);
      if (!size.known() || size.constant().value_or(0) < 0 ||
          std::ranges::any_of(SymbolsOf(size), waits)) {
        ++entry;
        continue;
      }
      if (const std::optional<std::int64_t> number = size.constant()) {
        solution.fixed_symbols.emplace(entry->first, *number);
        entry->second.first->dim = size;
      } else {
        solution.derived_symbols.emplace(entry->first, size);
      }
      entry = waiting.erase(entry);
    }
  }
}

// A default has its own sizes, whatever the other inputs and the bindings give a dim of that name.
void DoubtDefault(Solver& solver, Shape& shape) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis].constant()) continue;
    solver.solution.believed_shapes = true;
    if (!solver.problem.believes_declared_shapes) shape = shape.With(axis, Dim());
  }
}

// With what the problem says of the input beyond its declaration. Most inputs have nothing.
const Fact* Completed(Solver& solver, ValueId input, InputDimMaker& dims, const Fact* declared) {
  const auto filled = solver.problem.filled_inputs.find(input);
  const bool is_filled = filled != solver.problem.filled_inputs.end();
  const bool has_default = static_cast<bool>(solver.model.values[input].tensor);
  if (!is_filled && !has_default && !solver.problem.inputs.contains(input)) return declared;
  Fact fact = *declared;
  FillFormulaAxes(solver, input, dims, fact);
  if (is_filled) fact.contents = {.elements = {filled->second}, .uniform = true};
  if (has_default) DoubtDefault(solver, fact.shape);
  return solver.solution.facts->Intern(std::move(fact));
}

const Fact* WithShapeMapped(const Solution& solution, const Fact* fact,
                            Dim (*map)(const Solution&, Dim)) {
  return solution.facts->MapDims(fact, {.dim = [&](Dim dim) { return map(solution, dim); },
                                        .cond = [](Cond cond) { return cond; }});
}

}  // namespace

Dim InputFormula(const Solution& solution, std::string_view name) {
  const Dim formula = solution.env->ParseDim(name).value_or(Dim());
  if (StageOf(formula) != DimStage::kInput) return {};
  return WithDerivedDims(solution, WithFixedDims(solution, formula));
}

const Fact* WithBoundDims(const Solution& solution, const Fact* fact) {
  return solution.derived_symbols.empty() ? fact : WithShapeMapped(solution, fact, WithDerivedDims);
}

InputFacts MakeInputFacts(Solver& solver, std::span<const ValueId> inputs) {
  Solution& solution = solver.solution;
  DimEnv& env = *solution.env;
  InputDimMaker dims(solver);
  for (const ValueId input : inputs) {
    if (!HoldsOneTensor(solver.model.values[input])) continue;
    if (const auto shape = ShapeOfInput(solver, input)) dims.ReserveIdentifiers(*shape);
  }
  std::vector<const Fact*> facts;
  facts.reserve(inputs.size());
  for (const ValueId input : inputs) {
    facts.push_back(solution.facts->Intern(FactOfInput(solver, input, dims)));
  }
  for (const auto& [name, size] : solver.problem.gone_dims) AddGoneDim(solution, name, size);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    facts[i] = Completed(solver, inputs[i], dims, facts[i]);
  }
  DeriveDims(solver);

  const bool derives = !solver.problem.derived_dims.empty();
  InputFacts made;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Fact* fact = facts[i];
    if (derives) fact = WithShapeMapped(solution, fact, WithFixedDims);
    made.emplace_back(inputs[i], fact);
    // No tensor has a negative size, whatever its formula.
    for (const Dim size : WithBoundDims(solution, fact)->shape.dims()) {
      if (const Cond exists = Ge(size, 0); exists.node() != nullptr) env.Learn(exists);
    }
  }
  return made;
}

void AddGoneDim(Solution& solution, const std::string& name, std::int64_t size) {
  if (solution.env->FindSymbol(name)) return;
  solution.fixed_symbols.emplace(SymbolsOf(solution.env->NewSymbol({.name = name})).front(), size);
}

}  // namespace bbc::core
