#include "passes/compilation.h"
#include "passes/lints/lints.h"
#include "passes/slots/constants.h"
#include "passes/target/target.h"
#include "passes/validate/checks.h"

namespace bbc::core {

void Validate(const Compilation& compilation, Findings& findings, const Remarks& remarks) {
  CheckBindings(compilation, findings, remarks);
  CheckOpEntries(compilation, findings);
  if (!compilation.permissive) CheckTypesAreConcrete(compilation, findings);
  CheckInputsAreTyped(compilation, findings);
  CheckDefaults(compilation, findings);
  CheckConstantsFit(compilation, findings);
  CheckReceivedTypes(compilation, findings);
  CheckTargets(compilation, findings);

  LintDynamicDims(compilation, findings);
  LintDeclaredShapes(compilation, findings);
  LintDeprecatedOps(compilation.model, findings);
  LintUnusedParts(compilation, findings);
  LintDeadBranches(compilation, findings);
}

}  // namespace bbc::core
