#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bbc/bindings.h"
#include "bbc/compiler.h"
#include "bindings/spec.h"
#include "diag/findings.h"
#include "solve/registry.h"

namespace bbc::core {

// What stands behind Bindings.
struct BindingsState {
  Spec spec;
  Findings findings;  // From reading it.

  // Throws std::bad_alloc if memory ran out while they were made.
  static BindingsState CopyOf(const Bindings& bindings);
  Bindings Wrap() &&;
  // Bindings that hold nothing but these errors.
  static Bindings Failed(const std::vector<Diagnostic>& errors) noexcept;
};

struct NamedStage {
  std::string name;
  ExtraStage run;
};

// What a CompilerBuilder has been given.
struct CompilerOptions {
  BindingsState bindings;
  bool permissive = false;
  bool simplify = false;
  std::vector<std::function<void(RuleRegistry&)>> rule_changes;
  Observers observers;
  bool copy_files = false;
  std::vector<NamedStage> stages;
};

}  // namespace bbc::core
