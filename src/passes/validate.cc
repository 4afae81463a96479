#include "check/calls/feeds.h"
#include "check/data/data.h"
#include "check/inputs.h"
#include "check/lints/lints.h"
#include "check/misnamed_ops.h"
#include "check/outputs.h"
#include "check/target/target.h"
#include "passes/passes.h"
#include "slots/constants.h"
#include "slots/validate/checks.h"

namespace bbc::core {

void Validate(const Compilation& compilation, Findings& findings, const Remarks& remarks) {
  CheckBindings(compilation, findings, remarks);
  CheckOpEntries(compilation, findings);
  if (!compilation.permissive) CheckTypesAreConcrete(compilation, findings);
  CheckInputsAreTyped(compilation, findings);
  CheckDefaults(compilation, findings);
  CheckOutputs(compilation, findings);
  CheckFeeds(compilation, findings);
  CheckConstantsFit(compilation, findings);
  CheckReceivedTypes(compilation, findings);
  if (!compilation.defers_targets) CheckTargets(compilation, findings);
  CheckData(compilation, findings);

  LintDynamicDims(compilation, findings);
  LintDeclaredShapes(compilation, findings);
  LintDeprecatedOps(compilation.model, findings);
  LintUnknownModes(compilation.model, findings);
  LintUnusedParts(compilation, findings);
  LintDeadBranches(compilation, findings);
}

}  // namespace bbc::core
