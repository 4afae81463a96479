#include "check/data/data.h"

namespace bbc::core {

void CheckData(const Compilation& compilation, Findings& findings) {
  if (!compilation.model.main) return;
  const bool fails_anyway = findings.has_errors();
  CheckElementPromises(compilation, findings);
  if (fails_anyway) return;
  if (!findings.has_errors()) CheckComputedIndices(compilation, findings);
  LintSelections(compilation, findings);
  LintNarrowingCasts(compilation, findings);
  LintTracedLayouts(compilation, findings);
  LintIgnoredRows(compilation, findings);
}

}  // namespace bbc::core
