#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "check/lints/lints.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "ir/walk_back.h"
#include "solve/declarations.h"

namespace bbc::core {
namespace {

// A search costs far more than a proof, and one finding is enough to warn.
constexpr int kMaxWitnessSearches = 32;

std::string DeclaredShapeText(std::span<const DeclaredDim> shape) {
  const auto append = [](std::string* text, const DeclaredDim& dim) {
    if (dim.size) {
      *text += fmt::to_string(*dim.size);
    } else {
      *text += dim.name.empty() ? "?" : dim.name;
    }
  };
  return fmt::format("[{}]", absl::StrJoin(shape, ", ", append));
}

class DeclaredShapeLinter {
 public:
  DeclaredShapeLinter(const Compilation& compilation, Findings& findings)
      : compilation_(compilation),
        model_(compilation.model),
        solution_(compilation.solution),
        findings_(findings),
        scope_(*solution_.env) {
    for (const auto* conditions :
         {&solution_.requirements, &solution_.assumptions, &solution_.assumed_requirements}) {
      for (const SizeCondition& known : *conditions) {
        given_.push_back(known.condition);
        solution_.env->Learn(known.condition);
      }
    }
    for (const Cond range : BoundRanges(compilation.spec, compilation.solution)) {
      if (Prove(range) == Truth::kNo) continue;
      given_.push_back(range);
      solution_.env->Learn(range);
    }
    for (const InputDim& dim : solution_.input_dims) {
      meanings_.emplace(dim.declared_name, Meaning{.size = dim.dim, .first = dim.input});
    }
  }

  void Check(ValueId id) {
    const Value& value = model_.values[id];
    const SolvedValue& solved = solution_.values[id];
    if (value.declared == nullptr || value.kind == ValueKind::kInput) return;
    if (solved.poisoned || solved.unreached || solved.fact == nullptr) return;
    const Shape& shape = solved.fact->shape;
    const auto& declared = value.declared->shape;
    if (!declared || !shape.ranked() || !solved.fact->form.plain()) return;

    // Elsewhere sizes are those of one call, branch or trip, and names may be too.
    const bool at_top = value.graph == model_.bodies[model_.main].graph;
    bool is_false = std::ssize(*declared) != shape.rank();
    for (int axis = 0; axis < shape.rank() && !is_false; ++axis) {
      const DeclaredDim& dim = (*declared)[axis];
      if (dim.size) {
        is_false =
            *dim.size >= 0 && (at_top || shape[axis].constant()) && Differ(*dim.size, shape[axis]);
      } else if (at_top && !IsPlaceholderDim(dim.name)) {
        CheckName(id, axis, dim.name, shape[axis]);
      }
    }
    if (is_false) ReportShape(id, *declared, shape);
  }

 private:
  // What a name stands for, and the value that shows it; none for a formula.
  struct Meaning {
    Dim size;
    ValueId first;
  };

  void CheckName(ValueId value, int axis, std::string_view name, Dim size) {
    if (StageOf(size) == DimStage::kUnknown) return;
    auto found = meanings_.find(name);
    if (found == meanings_.end()) {
      const Dim formula = FormulaOf(name);
      found =
          meanings_.emplace(name, formula.known() ? Meaning{formula} : Meaning{size, value}).first;
    }
    const Meaning meaning = found->second;
    if (!Differ(meaning.size, size)) return;
    // An input's dim may be named `past + seq`, and then the name stands for that sum as well.
    if (const Dim formula = FormulaOf(name); formula.known() && !Differ(formula, size)) return;
    findings_.ReportOnce(
        checks::kFalseDimName, name, [&] { return FalseName(value, axis, name, meaning); },
        Subject::kValue);
  }

  Dim FormulaOf(std::string_view name) {
    const auto [entry, added] = formulas_.try_emplace(name);
    if (added) entry->second = InputFormula(solution_, name);
    return entry->second;
  }

  Diagnostic FalseName(ValueId value, int axis, std::string_view name,
                       const Meaning& meaning) const {
    const Dim size = solution_.values[value].fact->shape[axis];
    Diagnostic diagnostic = TypedDiagnosticAt(
        compilation_, value,
        fmt::format("axis {} of `{}` is declared `{}`, but its size is {}", axis,
                    model_.values[value].name, name, size),
        "give this axis a name of its own, or ship the artifact of `bbc compile`, which does");
    if (meaning.first) {
      diagnostic.notes.push_back(fmt::format(
          "in `{}`, `{}` stands for {}", model_.values[meaning.first].name, name,
          ToString(meaning.size) == name ? "the input's own size" : ToString(meaning.size)));
    }
    // The name may be right, and the model wrong.
    if (const NodeId fixer = meaning.size.constant() ? NodeId() : FixerOf(value, size)) {
      diagnostic.notes.push_back(fmt::format("{} fixes this size at {}, whatever `{}` is",
                                             NameNode(model_, fixer), size, name));
      diagnostic.help =
          "if the export baked in an example's size, keep it symbolic and export again; if the "
          "size is meant, declare it";
    }
    return diagnostic;
  }

  // The nearest node before `value` that gives a constant size which none of its data has.
  NodeId FixerOf(ValueId value, Dim size) const {
    if (!size.constant()) return {};
    const auto has_size = [&](ValueId each) {
      if (!each) return false;
      const Fact& fact = *solution_.values[each].fact;
      return !fact.stored && fact.contents.elements.empty() &&
             std::ranges::count(fact.shape.dims(), size) > 0;
    };
    NodeId fixer = model_.values[value].producer;
    WalkBack(model_, {&value, 1}, [&](ValueId each) {
      const NodeId producer = model_.values[each].producer;
      if (!producer || !has_size(each)) return WalkStep::kPrune;
      fixer = producer;
      return std::ranges::any_of(model_.nodes[producer].inputs, has_size) ? WalkStep::kOn
                                                                          : WalkStep::kFound;
    });
    return fixer;
  }

  void ReportShape(ValueId value, std::span<const DeclaredDim> declared, const Shape& shape) {
    findings_.ReportOnce(
        checks::kFalseShape, "",
        [&] {
          return TypedDiagnosticAt(
              compilation_, value,
              fmt::format("`{}` is declared {}, but its shape is {}", model_.values[value].name,
                          DeclaredShapeText(declared), shape),
              "correct or remove the declaration, or ship the artifact of `bbc compile`, "
              "which has the derived shapes");
        },
        Subject::kValue);
  }

  bool Differ(Dim a, Dim b) {
    if (a == b || !a.known() || !b.known()) return false;
    if (a.constant() && b.constant()) return true;
    const auto [answer, is_new] = differ_.try_emplace({a, b});
    if (is_new) answer->second = ProveDifferent(Simplify(a), Simplify(b));
    return answer->second;
  }

  bool ProveDifferent(Dim a, Dim b) {
    const Cond equal = Eq(a, b);
    if (const Truth truth = Prove(equal); truth != Truth::kUnknown) return truth == Truth::kNo;
    if (StageOf(equal) != DimStage::kInput || searches_ == kMaxWitnessSearches) return false;
    // Callers may keep two input dims in step, as a mask's length and the cache's: that the model
    // would run otherwise is no fault. That one size exceeds another by an input dim is.
    const std::vector<SymbolId> of_a = SymbolsOf(a);
    const std::vector<SymbolId> of_b = SymbolsOf(b);
    const bool comparable = of_a.empty() || of_b.empty() || (of_a.size() == 1 && of_a == of_b);
    if (!comparable) return IsSumOfInputDims(a - b) || IsSumOfInputDims(b - a);
    ++searches_;
    // Exporters take a dynamic dim to be at least 2.
    const std::vector<Interval> ranges(solution_.env->symbol_count(), Interval{.min = 2});
    return FindCounterexample(equal, given_, ranges).has_value();
  }

  bool IsSumOfInputDims(Dim difference) const {
    for (const SymbolId symbol : SymbolsOf(difference)) {
      difference = difference - solution_.env->SymbolDim(symbol);
    }
    return difference == Dim(0);
  }

  const Compilation& compilation_;
  const Model& model_;
  const Solution& solution_;
  Findings& findings_;
  const LearningScope scope_;
  std::vector<Cond> given_;
  absl::flat_hash_map<std::string_view, Meaning> meanings_;
  absl::flat_hash_map<std::string_view, Dim> formulas_;
  absl::flat_hash_map<std::pair<Dim, Dim>, bool> differ_;
  int searches_ = 0;
};

}  // namespace

void LintDeclaredShapes(const Compilation& compilation, Findings& findings) {
  const auto replaces_shape = [](const auto& input) { return input.second.replaces_shape; };
  if (!compilation.model.conventions.has_shapes) return;
  if (std::ranges::any_of(compilation.problem.inputs, replaces_shape)) return;
  if (FailsAtBoundSizes(findings)) return;
  DeclaredShapeLinter linter(compilation, findings);
  for (const ValueId value : compilation.model.values.ids()) linter.Check(value);
}

}  // namespace bbc::core
