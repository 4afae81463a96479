#include "check/sizes/dim_bindings.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/source.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "compilation/learning_scope.h"
#include "diag/checks/bindings.h"
#include "dims/size_range.h"
#include "dims/text/names.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

class DimBindingChecker {
 public:
  DimBindingChecker(const Compilation& compilation, Findings& findings)
      : compilation_(compilation),
        spec_(compilation.spec),
        solution_(compilation.solution),
        env_(*solution_.env),
        findings_(findings) {
    for (const InputDim& dim : solution_.input_dims) {
      input_names_.emplace_back(dim.name);
      spellings_.insert({dim.name, dim.declared_name});
    }
  }

  void Run() {
    for (const InputDim& dim : solution_.input_dims) {
      CheckSpellingsAgree(dim);
      CheckFormulaAxis(dim);
    }
    for (const BoundDim& entry : spec_.dims) {
      if (entry.first.empty() || !spellings_.contains(entry.first)) CheckOtherName(entry);
    }
    const LearningScope scope(env_);
    for (const bool derived : {false, true}) {
      for (const InputDim& dim : solution_.input_dims) {
        const BoundDim* bound = FindBoundDim(spec_, dim);
        if (bound == nullptr || bound->second.formula.empty() == derived) continue;
        if (derived) {
          CheckDerivedDim(dim, *bound);
        } else {
          for (const Cond part : Within(dim.dim, bound->second.range())) env_.Learn(part);
        }
      }
    }
  }

 private:
  void Report(const Check& check, const Place& place, std::string message, std::string help) {
    findings_.Report(check, DiagnosticAt(spec_, place, std::move(message), std::move(help)));
  }

  void CheckSpellingsAgree(const InputDim& dim) {
    const auto first = spec_.dims.find(dim.declared_name);
    const auto second = spec_.dims.find(dim.name);
    if (first == spec_.dims.end() || second == spec_.dims.end()) return;
    if (ToString(first->second) == ToString(second->second)) return;
    const BoundDim& written = first->second.place.line > 0 ? *first : *second;
    Report(checks::kInputConflict, written.second.place,
           fmt::format("`{}` and `{}` are one dim, but are bound to {} and to {}", first->first,
                       second->first, ToString(first->second), ToString(second->second)),
           fmt::format("spell it `{}` in both places, and the flag wins", written.first));
  }

  // Tells whether all are those of input dims.
  bool CheckNamesIn(std::string_view formula, const Place& place) {
    for (const std::string_view name : NamesIn(formula)) {
      const SymbolId symbol = env_.FindSymbol(name);
      if (symbol && env_.symbol(symbol).stage == DimStage::kInput) continue;
      Report(checks::kUnknownDim, place,
             fmt::format("no input of the model has a dim `{}`{}", name,
                         name == formula ? "" : fmt::format(", which `{}` names", formula)),
             input_names_.empty() ? "write a number" : HelpWithName(name, input_names_, findings_));
      return false;
    }
    return true;
  }

  // A formula under `inputs` that gave no size has become a dim of that name.
  void CheckFormulaAxis(const InputDim& dim) {
    const auto given = spec_.inputs.find(std::string(compilation_.model.values[dim.input].name));
    if (given == spec_.inputs.end()) return;
    const auto& shape = given->second.shape;
    if (!shape) return;
    const std::string& text = shape->at(dim.axis).name;
    if (text.empty() || IsPlainDimName(text) || !CheckNamesIn(text, given->second.text_place))
      return;
    Report(checks::kInputConflict, given->second.text_place,
           fmt::format("`{}` is {} at the bound sizes", text, InputFormula(solution_, text)),
           "bind sizes at which it is 0 or more");
  }

  void CheckDerivedDim(const InputDim& dim, const BoundDim& bound) {
    const auto& [name, sizes] = bound;
    if (!CheckNamesIn(sizes.formula, sizes.place)) return;
    const Dim size = InputFormula(solution_, sizes.formula);
    if (!CanBeIn(size, sizes.range())) {
      Report(checks::kInputConflict, sizes.place,
             fmt::format("`{}` is bound to {}, which the other bound sizes rule out", name,
                         ToString(sizes)),
             "change this entry, or the sizes of the dims that it names");
    } else if (!dim.dim.constant() &&
               !solution_.derived_symbols.contains(env_.FindSymbol(dim.name))) {
      Report(checks::kInputConflict, sizes.place,
             fmt::format("`{}` is bound to {}, which {}", name, sizes.formula,
                         size.known() ? "leads back to a dim that is being derived" : "is no size"),
             "derive it from dims that are free or have sizes of their own");
    }
  }

  // Learns that it is, if it can be.
  bool CanBeIn(Dim size, const SizeRange& range) {
    return std::ranges::all_of(Within(size, range), [&](Cond part) {
      if (Prove(part) == Truth::kNo) return false;
      env_.Learn(part);
      return true;
    });
  }

  void CheckOtherName(const BoundDim& entry) {
    const auto& [name, sizes] = entry;
    if (const auto earlier = compilation_.fixed_earlier.find(name);
        earlier != compilation_.fixed_earlier.end()) {
      const Dim size = sizes.fixed() ? Dim(sizes.min) : InputFormula(solution_, sizes.formula);
      if (size == earlier->second) return;
      Report(checks::kUnknownDim, sizes.place,
             fmt::format("`{}` was fixed at {} when this artifact was compiled", name,
                         earlier->second),
             "compile the original model to bind it to another size");
      return;
    }
    if (!data_dims_) data_dims_ = DataDimsOf(compilation_.model, solution_);
    if (const SymbolId symbol = env_.FindSymbol(name); data_dims_->contains(symbol)) {
      CheckPromise(symbol, entry);
    } else {
      ReportUnknownName(entry, *data_dims_);
    }
  }

  void CheckPromise(SymbolId symbol, const BoundDim& entry) {
    const auto& [name, sizes] = entry;
    if (!CheckNamesIn(sizes.formula, sizes.place)) return;
    const Symbol& own = env_.symbol(symbol);
    const LearningScope scope(env_);
    LearnBoundRanges(spec_, solution_);
    const Dim size = env_.SymbolDim(symbol);
    const Dim formula = InputFormula(solution_, sizes.formula);
    const auto is_beyond = [&](Dim least, Dim most) {
      return Prove(Gt(least, own.max)) == Truth::kYes || Prove(Lt(most, own.min)) == Truth::kYes;
    };
    if (!is_beyond(formula, formula) && !is_beyond(sizes.min, sizes.max) &&
        CanBeIn(size, sizes.range())) {
      return;
    }
    Report(checks::kInputConflict, sizes.place,
           fmt::format("`{}` cannot be {}: it is at least {}{}", name, ToString(sizes), own.min,
                       own.max.known() ? fmt::format(" and at most {}", own.max) : ""),
           "promise sizes that it can have");
  }

  void ReportUnknownName(const BoundDim& entry, const std::map<SymbolId, ValueId>& data_dims) {
    const auto& [name, sizes] = entry;
    std::vector<std::string_view> names = input_names_;
    for (const auto& [symbol, value] : data_dims) names.emplace_back(env_.symbol(symbol).name);
    // An error may have kept the solver from the node whose size this is.
    if (!sizes.fixed() && !NearestName(name, names) &&
        std::ranges::any_of(solution_.values, &SolvedValue::poisoned)) {
      return;
    }
    Report(checks::kUnknownDim, sizes.place,
           fmt::format("no input of the model has a dim `{}`", name),
           names.empty() ? "remove it: all of the model's input sizes are fixed"
                         : HelpWithName(name, names, findings_));
  }

  const Compilation& compilation_;
  const Spec& spec_;
  const Solution& solution_;
  DimEnv& env_;
  Findings& findings_;
  std::vector<std::string_view> input_names_;
  std::set<std::string_view> spellings_;
  std::optional<std::map<SymbolId, ValueId>> data_dims_;
};

}  // namespace

void CheckDimBindings(const Compilation& compilation, Findings& findings) {
  if (compilation.spec.dims.empty() && compilation.spec.inputs.empty()) return;
  DimBindingChecker(compilation, findings).Run();
}

}  // namespace bbc::core
