#pragma once

#include <array>

#include "diag/check.h"

// Models whose shapes fit, and that fail or go wrong on some data.
namespace bbc::core::checks {

inline constexpr Check kElementOutOfRange{
    "element-out-of-range", Level::kError,
    "The model fails on elements that the spec promises for an input.",
    "An entry such as `\"ids\": \"i64[batch, seq] in 0..30521\"` reaches past the table that the "
    "input indexes. The tokenizer may have more tokens than the model has rows for."};

inline constexpr Check kPositionOutOfRange{
    "position-out-of-range", Level::kWarning,
    "Indices that are counted from the data can pass the end of their table.",
    "Positions that CumSum counts from a mask fit while the text is padded, and fail once it is "
    "not. Bind the length to what the table holds."};

inline constexpr Check kEmptySelectionFails{
    "empty-selection-fails", Level::kWarning,
    "A node fails whenever the data selects nothing, or too little.",
    "A detector that finds nothing is the usual case. Write sizes in place of a Reshape's -1, or "
    "guard the node with an If. If it cannot happen, promise so, as with `--dim nonzero=1..800`."};

inline constexpr Check kCountBakedIn{
    "count-baked-in", Level::kWarning,
    "A node works only if the data selects as many elements as the traced example did.",
    "`len(kept)` and `.tolist()` become constants in a trace. Compute the count from the tensor's "
    "shape, and export again."};

inline constexpr Check kLossyCast{
    "lossy-cast", Level::kWarning,
    "A Cast turns a finite constant into an infinity, an epsilon into 0, or an index into another.",
    "Conversions to f16 or int32 leave these behind. Use a constant that the narrow type holds, "
    "or keep that part of the model in the wide type."};

inline constexpr Check kLengthBakedIn{
    "length-baked-in", Level::kWarning,
    "A Reshape has a number where its operand has a dynamic dim, and its -1 takes up the rest.",
    "At other sizes it fails, or runs and mixes up the axes. Take that size from the operand's "
    "shape, and export again. A Reshape that only cuts an axis into chunks is not reported."};

inline constexpr Check kBatchIgnored{
    "batch-ignored", Level::kWarning, "An output is computed from fixed rows of a dynamic batch.",
    "A Python loop over the batch was unrolled for the traced example. Script or vectorise the "
    "loop, or bind the batch to the size that was traced."};

inline constexpr Check kSqueezeDropsDim{
    "squeeze-drops-dim", Level::kWarning,
    "A Squeeze without axes also drops a dynamic dim whenever that is 1.",
    "The rank of its result then changes with the batch. Name the axes, as in `x.squeeze(-1)`."};

inline constexpr std::array kDataChecks = {
    &kElementOutOfRange, &kPositionOutOfRange, &kEmptySelectionFails, &kCountBakedIn,
    &kLossyCast,         &kLengthBakedIn,      &kBatchIgnored,        &kSqueezeDropsDim};

}  // namespace bbc::core::checks
