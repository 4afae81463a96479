#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kDimNotDynamic{
    "dim-not-dynamic", Level::kWarning, "A dim is declared dynamic, and works at one size only.",
    "Tracing often bakes in the example's size, as `len(x)` and `int(x.shape[0])` do. Keep the "
    "size symbolic and export again or, if one size is all you need, bind it with `--dim`. Dims "
    "that are fixed together, as by `batch*sequence == 14`, are reported too."};

inline constexpr Check kFalseShape{
    "false-shape", Level::kWarning, "A value is declared with a shape that it does not have.",
    "The declaration is usually left over from before the graph was edited. Runtimes that trust "
    "it warn, or optimise wrongly. `bbc compile` writes the derived shapes."};

inline constexpr Check kFalseDimName{
    "false-dim-name", Level::kWarning, "One declared dim name stands for two different sizes.",
    "Runtimes reuse buffers between values whose dims have the same names. Give each size its own "
    "name; `bbc compile` does."};

inline constexpr Check kDeprecatedOp{
    "deprecated-op", Level::kWarning, "ONNX has deprecated an op at the imported opset.",
    "Runtimes may refuse the model. Export again with a current exporter, or use the op's "
    "successor."};

inline constexpr Check kUnknownMode{
    "unknown-mode", Level::kWarning,
    "A node names a mode that its op does not define, and still runs.",
    "ONNX Runtime silently takes another mode: a ScatterND whose `reduction` is `sum`, not `add`, "
    "overwrites. Correct the word."};

inline constexpr Check kUnusedInput{
    "unused-input", Level::kWarning, "Nothing reads an input.",
    "Callers must still supply it, and it has no effect. Remove it, or check that the export did "
    "not trace it into a constant."};

inline constexpr Check kUnusedWeight{
    "unused-weight", Level::kWarning, "Nothing reads an initializer.",
    "It only makes the file larger. Remove it, or check that a layer was not lost. A few "
    "int64 sizes or indices, which exporters routinely leave behind, are not reported, nor are the "
    "scales and zero points that a quantization annotation names."};

inline constexpr Check kUnusedNode{
    "unused-node", Level::kWarning, "Nothing reads any result of a node.",
    "Remove the node, or make its result an output. Not reported are ops that may have effects, "
    "and what exporters routinely leave behind: constants, and reshaped sizes or indices."};

inline constexpr Check kUnusedFunction{
    "unused-function", Level::kWarning, "Nothing calls a function.",
    "Remove it, or check the domain and name of the node that was meant to call it."};

inline constexpr Check kDeadBranch{
    "dead-branch", Level::kWarning, "A branch of an If is never taken, at any input size.",
    "Replace the If with its other branch, or check its condition. An If that tests the shape "
    "of a computed value, or that stands for a squeeze, is not reported: exporters leave those."};

inline constexpr std::array kLintChecks = {
    &kDimNotDynamic, &kFalseShape,   &kFalseDimName, &kDeprecatedOp,   &kUnknownMode,
    &kUnusedInput,   &kUnusedWeight, &kUnusedNode,   &kUnusedFunction, &kDeadBranch};

}  // namespace bbc::core::checks
