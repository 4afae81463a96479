#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/observer.h"
#include "bindings/spec.h"
#include "ir/model.h"
#include "passes/compilation.h"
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

// What stands behind a Result or an Artifact.
struct ModelState {
  std::shared_ptr<const Setup> setup;
  std::unique_ptr<Model> model;
  // Present once every value has a type. In an Artifact, only its solution is filled in.
  std::optional<Compilation> compilation;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::shared_ptr<Observer>> observers;

  std::mutex mutex;  // Held while answering, since even printing a dim may intern another.
  std::atomic<bool> out_of_memory = false;
};

}  // namespace bbc::core
