#pragma once

#include <memory>

#include "artifact/record.h"
#include "bindings/spec.h"
#include "compilation/compilation.h"
#include "diag/findings.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/options.h"
#include "ir/model.h"
#include "solve/registry.h"
#include "types/lattice.h"

namespace bbc::core {

// What a model is compiled with. It is built once, and then only read.
struct Setup {
  Spec spec;
  Lattice lattice;
  RuleRegistry rules;
  bool permissive = false;
};

// What stands behind a Compiler.
struct CompilerState {
  CompilerOptions options;
  std::shared_ptr<const Setup> setup;
  DiagnosticLog log;
};

std::shared_ptr<const Setup> BuildSetup(const CompilerOptions& options, Findings& findings);
// For a model that is not solved.
std::shared_ptr<Setup> SetupWithoutRules(Spec spec, Findings& findings);

// No pass has run on it yet. `record` is that of the artifact that is compiled again, if any.
Compilation StartCompilation(const Model& model, const Setup& setup,
                             const ArtifactRecord& record = {});

}  // namespace bbc::core
