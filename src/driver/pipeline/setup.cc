#include "driver/pipeline/setup.h"

#include <utility>

#include "artifact/stored.h"
#include "bindings/validate_spec.h"
#include "driver/pipeline/body_rule.h"
#include "driver/pipeline/spec_rules.h"
#include "rules/builtin.h"
#include "slots/dialect_rules.h"

namespace bbc::core {

std::shared_ptr<Setup> SetupWithoutRules(Spec spec, Findings& findings) {
  auto setup = std::make_shared<Setup>();
  setup->spec = std::move(spec);
  ValidateSpec(setup->spec, setup->lattice, findings);
  return setup;
}

std::shared_ptr<const Setup> BuildSetup(const CompilerOptions& options, Findings& findings) {
  std::shared_ptr<Setup> setup = SetupWithoutRules(options.bindings.spec, findings);
  setup->permissive = options.permissive;
  AddBuiltinRules(setup->rules);
  AddDialectRules(setup->rules);
  setup->rules.SetFallback(TypeThroughBody);
  AddSpecRules(setup->spec, setup->lattice, setup->rules, findings);
  for (const auto& change : options.rule_changes) change(setup->rules);
  return setup;
}

Compilation StartCompilation(const Model& model, const Setup& setup, const ArtifactRecord& record) {
  Compilation compilation{.model = model,
                          .spec = setup.spec,
                          .lattice = setup.lattice,
                          .rules = setup.rules,
                          .permissive = setup.permissive,
                          .fixed_earlier = FixedDimsOf(record.input_dims),
                          .kept = KeptRequirementsOf(record, model)};
  for (const ArtifactRecord::InputDim& dim : record.input_dims) {
    if (dim.name != dim.declared_name) compilation.problem.renamed_dims.insert(dim.name);
  }
  return compilation;
}

}  // namespace bbc::core
