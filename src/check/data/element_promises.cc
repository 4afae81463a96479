#include <optional>
#include <string>

#include "bindings/source.h"
#include "check/data/data.h"
#include "check/data/element_ranges.h"
#include "check/data/facts.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/bindings.h"
#include "diag/checks/data.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// Tells whether the input's type can hold what is promised.
bool CheckPromiseFitsType(const Compilation& compilation, ValueId input, const InputSpec& entry,
                          InputSpec::Elements promised, Findings& findings) {
  const ElementType type = CertainElementType(compilation, input);
  const IntegerSpan held = IntegersOfType(type).value_or(IntegerSpan());
  const bool integer = IsInteger(type);
  if (integer && promised.min >= held.min.constant() && promised.max <= held.max.constant()) {
    return true;
  }
  findings.Report(
      checks::kInputConflict,
      DiagnosticAt(compilation.spec, entry.place,
                   fmt::format("`{}` is {}, so its elements cannot be promised to span {}..{}",
                               compilation.model.values[input].name,
                               DescribeValue(compilation.lattice, compilation.solution, input),
                               promised.min, promised.max),
                   integer ? fmt::format("keep the range within {}..{}", held.min, held.max)
                           : "remove the range: only an integer input takes one"));
  return false;
}

void CheckPromiseFitsModel(const Compilation& compilation, const ElementRange& range,
                           const InputSpec& entry, InputSpec::Elements promised,
                           Findings& findings) {
  const Model& model = compilation.model;
  for (const auto& [element, fits] : {std::pair(promised.max, Le(promised.max, range.max)),
                                      std::pair(promised.min, Ge(promised.min, range.min))}) {
    const auto sizes = BreakingBoundSizes(compilation, compilation.solution, fits);
    if (!sizes) continue;
    const std::string_view name = model.values[range.input].name;
    Diagnostic error = TypedDiagnosticAt(
        compilation, range.node,
        fmt::format("`{}` may hold {}, but {} works only while it holds {}..{}", name, element,
                    NameNode(model, range.node), range.min, range.max),
        fmt::format("keep `{}` within that range, or export with a larger table", name));
    const Place& place = entry.place;
    error.notes.push_back(
        fmt::format("`{}` is promised to lie in {}..{}{}", name, promised.min, promised.max,
                    place.line > 0 ? fmt::format(" in {}:{}", place.file, place.line) : ""));
    if (!sizes->empty()) error.notes.push_back("it fails with " + ToString(*sizes));
    return findings.Report(checks::kElementOutOfRange, std::move(error));
  }
}

}  // namespace

void CheckElementPromises(const Compilation& compilation, Findings& findings) {
  for (const ValueId input : compilation.model.GraphOf(compilation.model.main).inputs) {
    const InputSpec* entry = FindElementPromise(compilation, input);
    if (entry == nullptr || !entry->elements) continue;
    if (!CheckPromiseFitsType(compilation, input, *entry, *entry->elements, findings)) continue;
    if (const ElementRange* range = FindElementRange(compilation.solution, input)) {
      CheckPromiseFitsModel(compilation, *range, *entry, *entry->elements, findings);
    }
  }
}

}  // namespace bbc::core
