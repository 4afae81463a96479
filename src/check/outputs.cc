#include "check/outputs.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/source.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "compilation/size_search.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/bindings.h"
#include "diag/checks/interface.h"
#include "fmt/format.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

std::vector<Cond> ServedAndPromised(const Spec& spec, const Solution& solution) {
  std::vector<Cond> given = ServedSizes(spec, solution);
  std::ranges::copy(PromisesAboutData(spec, solution), std::back_inserter(given));
  return given;
}

class OutputChecker {
 public:
  OutputChecker(const Compilation& compilation, const Solution& solution, Findings& findings)
      : compilation_(compilation),
        solution_(solution),
        findings_(findings),
        search_(*solution.env, ServedAndPromised(compilation.spec, solution)) {}

  void Run(ValueId output, const InputSpec& wanted) {
    const SolvedValue& solved = solution_.values[output];
    if (solved.poisoned || solved.fact == nullptr) return;
    const Lattice& lattice = compilation_.lattice;
    const TypeId type = TypeOf(wanted, lattice);
    const Shape& shape = solved.fact->shape;
    const Form form = solved.fact->form;
    if ((type && !lattice.Meet(type, solved.type)) || (form.known() && !form.plain()) ||
        (wanted.shape && shape.ranked() && shape.rank() != std::ssize(*wanted.shape))) {
      Report(checks::kOutputMismatch, output, wanted, "");
    } else if ((type && !lattice.IsSubtype(solved.type, type)) ||
               (wanted.shape && !shape.ranked())) {
      Report(checks::kOutputUnchecked, output, wanted, "");
    } else if (wanted.shape) {
      CheckDims(output, shape, wanted);
    }
  }

 private:
  void CheckDims(ValueId output, const Shape& shape, const InputSpec& wanted) {
    std::optional<int> undecided;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const Dim size = WantedSize(wanted, axis, shape[axis]);
      if (!size.known() || size == shape[axis]) continue;
      const Cond same = Eq(size, shape[axis]);
      if (search_.Holds(same)) continue;
      if (const std::optional<NamedSizes> sizes = search_.Breaking(same)) {
        Report(
            checks::kOutputMismatch, output, wanted,
            sizes->empty() ? "" : fmt::format("axis {} differs with {}", axis, ToString(*sizes)));
        return;
      }
      undecided = undecided.value_or(axis);
    }
    if (!undecided) return;
    Report(checks::kOutputUnchecked, output, wanted,
           fmt::format("bbc cannot prove or refute it for axis {}", *undecided));
  }

  // Unknown where any size will do. A name of the spec's own suits a size that has no formula.
  Dim WantedSize(const InputSpec& wanted, int axis, Dim derived) {
    const InputSpec::Axis& written = (*wanted.shape)[axis];
    if (written.size) return *written.size;
    if (written.name.empty()) return {};
    std::vector<std::string_view> names;
    for (const InputDim& dim : solution_.input_dims) {
      if (written.name == dim.declared_name) return dim.dim;
      names.emplace_back(dim.name);
    }
    const Dim formula = InputFormula(solution_, written.name);
    if (formula.known() || StageOf(derived) > DimStage::kInput) return formula;
    findings_.Report(
        checks::kUnknownDim,
        DiagnosticAt(
            compilation_.spec, wanted.text_place,
            fmt::format("`{}` is no input dim, and no formula of them", written.name),
            names.empty() ? fmt::format("write {}", derived) : SuggestName(written.name, names)));
    return {};
  }

  void Report(const Check& check, ValueId output, const InputSpec& wanted, std::string note) {
    const bool is_wrong = &check == &checks::kOutputMismatch;
    const std::string derived = DescribeValue(compilation_.lattice, solution_, output);
    Diagnostic diagnostic = TypedDiagnosticAt(
        compilation_, output,
        fmt::format("the output `{}` must be {}, {} {}", compilation_.model.values[output].name,
                    ToString(wanted), is_wrong ? "but it is" : "and bbc knows only that it is",
                    derived),
        is_wrong ? fmt::format("mend the export or, if this is meant, write `{}` under `outputs`",
                               derived)
                 : "write `_` for a size that data decides; `bbc inspect` says why one is unknown");
    if (!note.empty()) diagnostic.notes.push_back(std::move(note));
    findings_.Report(check, std::move(diagnostic));
  }

  const Compilation& compilation_;
  const Solution& solution_;
  Findings& findings_;
  SizeSearch search_;
};

Findings CheckOutputsBy(const Compilation& compilation, const Solution& solution) {
  const Model& model = compilation.model;
  std::map<std::string_view, ValueId> outputs;
  std::vector<std::string_view> names;
  for (const BodyId entry : EntryPoints(model)) {
    for (const ValueId output : model.GraphOf(entry).outputs) {
      if (output) outputs.emplace(names.emplace_back(model.values[output].name), output);
    }
  }
  Findings findings;
  OutputChecker checker(compilation, solution, findings);
  for (const auto& [name, wanted] : compilation.spec.outputs) {
    if (const auto output = outputs.find(name); output != outputs.end()) {
      checker.Run(output->second, wanted);
    } else {
      findings.Report(checks::kOutputMismatch,
                      DiagnosticAt(compilation.spec, wanted.place,
                                   fmt::format("the model has no output `{}`", name),
                                   HelpWithName(name, names, findings)));
    }
  }
  return findings;
}

}  // namespace

void CheckOutputs(const Compilation& compilation, Findings& findings) {
  if (compilation.spec.outputs.empty()) return;
  Findings found = CheckOutputsBy(compilation, compilation.solution);
  // What holds only where the assumptions do is no pass.
  if (compilation.solution.narrowed && found.all().empty()) {
    found = CheckOutputsBy(compilation, compilation.certain());
  }
  findings.Append(std::move(found));
}

}  // namespace bbc::core
