#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kTargetVersion{
    "target-version", Level::kError, "The IR version or an opset is newer than the target loads.",
    "Export at an older opset, or save with an older `ir_version`. An import counts even if no "
    "node uses it."};

inline constexpr Check kTargetRefuses{
    "target-refuses", Level::kError,
    "The runtime has the op or the type, but refuses this use of it.",
    "The model is valid ONNX, and this release fails when it loads it or on every run. The finding "
    "says what to write instead."};

inline constexpr Check kTargetMayFail{
    "target-may-fail", Level::kWarning, "The runtime fails on a node, unless it is avoided.",
    "Either its default optimiser breaks the model, which runs with optimisations off, or the "
    "node fails whenever a branch or loop reaches it."};

inline constexpr Check kUnusedImport{
    "unused-import", Level::kWarning, "An opset import that no node uses rules out some runtimes.",
    "ONNX Runtime refuses a model that imports a newer opset than it knows, used or not. Remove "
    "the import. One that makes no difference to any release is not reported."};

inline constexpr std::array kRuntimeChecks = {&kTargetVersion, &kTargetRefuses, &kTargetMayFail,
                                              &kUnusedImport};

}  // namespace bbc::core::checks
