#pragma once

#include <array>

#include "diag/check.h"

// What a model's callers and its repository expect of it.
namespace bbc::core::checks {

inline constexpr Check kFeedMismatch{
    "feed-mismatch", Level::kError, "What a caller will pass does not fit the model's inputs.",
    "`--feed` must name each input that has no default, and no other, with the input's type and "
    "fixed dims, and with one size for each named dim, within what the bindings gave it."};

inline constexpr Check kOutputMismatch{
    "output-mismatch", Level::kError, "The model does not give an output that the spec asks for.",
    "The output is missing, or has another type or shape than its entry under `outputs`. Mend the "
    "export or, if the change is meant, the entry."};

inline constexpr Check kOutputUnchecked{
    "output-unchecked", Level::kWarning, "bbc cannot tell whether an output is as the spec asks.",
    "Data decides its size, or bbc could not derive it. Write `_` for that axis, or describe the "
    "op that `bbc inspect` names under `ops`."};

inline constexpr Check kUnusedGlob{
    "unused-glob", Level::kWarning, "A glob in bbc.json matches no file.",
    "Globs start at the folder of bbc.json, and `*` stays within one folder: `**/*.onnx` matches "
    "at any depth."};

inline constexpr Check kFindingGone{
    "finding-gone", Level::kWarning, "A finding in the baseline no longer occurs.",
    "Run `bbc check --write-baseline` again, so that it counts as new if it comes back. This never "
    "fails a run."};

inline constexpr std::array kInterfaceChecks = {&kFeedMismatch, &kOutputMismatch, &kOutputUnchecked,
                                                &kUnusedGlob, &kFindingGone};

}  // namespace bbc::core::checks
