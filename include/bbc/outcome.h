#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/report.h"
#include "bbc/result.h"
#include "bbc/simplification.h"

namespace bbc {

// What `check` or `compile` says about one model. It keeps no model in memory.
struct Outcome {
  std::string model;
  std::string artifact;  // If one was written.
  Status status = Status::kOk;
  std::vector<Diagnostic> diagnostics;
  // How many a baseline took out of `diagnostics`.
  std::size_t known_errors = 0;
  std::size_t known_warnings = 0;
  std::optional<Signature> signature;  // Only the JSON shows it.
  std::vector<Condition> requirements;
  std::vector<Condition> assumptions;
  std::vector<std::string> stored_bindings;
  std::vector<std::string> notes;
  std::optional<Simplification> simplification;
};

// What `--deny-warnings` makes of StatusOf.
BBC_API Status StatusOf(std::span<const Diagnostic> diagnostics, bool deny_warnings);

// Without the signature, and without the notes on the artifact. Empty if memory runs out.
BBC_API Outcome OutcomeOf(const Result& result, const std::string& model,
                          bool deny_warnings = false);

// "ok: model.onnx" and its conditions, or "failed: model.onnx (1 error)".
BBC_API std::string RenderSummary(const Outcome& outcome);
// "checked 3 models: 1 failed", or nothing for a single model.
BBC_API std::string RenderTally(std::span<const Diagnostic> general,
                                std::span<const Outcome> outcomes);
// A whole run: the findings about no model in particular, then each model's. JSON lists the models
// too, and text has their summaries.
BBC_API std::string Render(std::span<const Diagnostic> general, std::span<const Outcome> outcomes,
                           Format format = Format::kText);

}  // namespace bbc
