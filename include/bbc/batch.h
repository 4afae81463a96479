#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bbc/baseline.h"
#include "bbc/compiler.h"
#include "bbc/export.h"
#include "bbc/outcome.h"

// Models as they lie in a repository, each with the bindings that its bbc.json gives it.
namespace bbc {

namespace core {
struct BatchState;
}

struct Settings {
  CompilerBuilder builder;       // All but the bindings.
  std::optional<Bindings> spec;  // Takes the place of the specs in bbc.json.
  // Has the last word, as flags do.
  std::function<void(Bindings&)> adjust;
  bool force_exclude = false;  // What bbc.json excludes is left out even if it is named.
};

// The compiler for one model. An empty path stands for a model that is no file.
BBC_API Compiler CompilerFor(const std::filesystem::path& model, const Settings& settings);

// The models in some files and folders, checked in parallel. For one thread at a time.
class BBC_API Batch {
 public:
  // A folder stands for the .onnx and .onnxtxt files below it, but for artifacts, what is hidden
  // and what a bbc.json excludes.
  static Batch Find(std::span<const std::filesystem::path> paths, const Settings& settings = {});

  // Each fault of a folder, a bbc.json or a spec, once.
  const std::vector<Diagnostic>& diagnostics() const;
  // As given, each folder's sorted, without repeats.
  std::span<const std::filesystem::path> models() const;

  // The result of the next of models(), or nothing after the last. A few more are under way
  // meanwhile; `observers_of` is asked, on this thread, who watches each.
  std::optional<Result> Next(const std::function<Observers(std::size_t)>& observers_of = nullptr);
  // What `bbc check` says of the result of models()[model]. It leaves out what diagnostics() has
  // already, and what the baseline knows.
  Outcome OutcomeOf(std::size_t model, const Result& result, bool deny_warnings = false,
                    Baseline* baseline = nullptr) const;

 private:
  std::shared_ptr<core::BatchState> state_;
};

}  // namespace bbc
