#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "artifact/record.h"
#include "artifact/shape_text.h"
#include "bbc/compiler.h"
#include "bbc/simplification.h"
#include "compilation/compilation.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/setup.h"
#include "ir/model.h"
#include "ir/value_index.h"
#include "query/describe.h"
#include "query/memory/buffers.h"

namespace bbc::core {

using ModelLoader = absl::FunctionRef<std::unique_ptr<Model>(Findings&)>;

// What stands behind a Result or an Artifact.
struct ModelState {
  DiagnosticLog log;
  Observers observers;
  std::shared_ptr<const Setup> setup;
  // The source and the rounds that `model` was rewritten from, which hold its large tensors.
  std::vector<std::unique_ptr<Model>> earlier_models;
  std::unique_ptr<Model> model;
  ArtifactRecord record;  // Empty unless the model is an artifact.
  DeclarationStorage declarations;
  std::vector<std::string> stored_bindings;  // Those of `record` that were applied.
  // Present once every value has a type. In an Artifact, only its solution is filled in.
  std::optional<Compilation> compilation;
  std::optional<Simplification> simplification;
  std::vector<std::string> notes;
  ValueIndex names;
  ValueDescriber describer;
  std::optional<MemoryLayout> layout;  // Use Layout().
  // Held while answering, since even printing a dim may intern another.
  std::recursive_mutex mutex;

  // Made on first use. The mutex is held.
  const MemoryLayout& Layout(const Compilation& own) {
    return layout ? *layout : layout.emplace(LayoutOf(own));
  }

  // Null if memory ran out.
  static ModelState* Of(const TypedModel& model) { return model.state(); }
};

// What `question` says of the compilation. The answer is empty if there is none, or if it throws.
template <typename Question>
auto Ask(ModelState* state, const Question& question) {
  std::invoke_result_t<Question, const Compilation&> answer{};
  if (state == nullptr || !state->compilation) return answer;
  const Compilation& compilation = *state->compilation;
  const std::scoped_lock lock(state->mutex);
  state->log.Run([&](Findings&) { answer = question(compilation); });
  return answer;
}

}  // namespace bbc::core
