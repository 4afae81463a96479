#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kCannotRead{
    "cannot-read", Level::kError, "A file cannot be opened, or changed while it was read.",
    "The message gives the system's reason. Check the path and the file's permissions."};

inline constexpr Check kCannotWrite{
    "cannot-write", Level::kError, "The artifact cannot be written.",
    "Whatever was at the output path is left as it was. Choose another path with `-o`, or remove "
    "the cause that the message gives."};

inline constexpr Check kNotAModel{
    "not-a-model", Level::kError, "The file is something other than an ONNX model.",
    "The message says what it is: often a Git LFS pointer, a web page, an archive or a checkpoint "
    "of another framework. Fetch, unpack or export the model itself."};

inline constexpr Check kCorruptModel{
    "corrupt-model", Level::kError, "The file starts as an ONNX model but is cut short or damaged.",
    "An interrupted download or a transfer in text mode is the usual cause. Fetch or export the "
    "model again."};

inline constexpr Check kModelSyntax{
    "model-syntax", Level::kError, "A model in ONNX text syntax does not parse.",
    "A file named *.onnxtxt is read as onnx.parser reads it. Correct the line that is shown."};

inline constexpr Check kLimitExceeded{
    "limit-exceeded", Level::kError, "The model is past a limit on size, nesting, rank or calls.",
    "docs/limits.md lists the limits. All are above what runtimes accept or real models need."};

inline constexpr Check kVersionTooNew{
    "version-too-new", Level::kWarning,
    "An opset, an op or the IR version is newer than bbc knows.",
    "Such an op may have changed, so it gets element types and no shapes. The rest of the model "
    "is still checked. Update bbc, or export at an older opset."};

inline constexpr Check kMissingOpset{
    "missing-opset", Level::kError, "A node's domain has no opset import.",
    "The import decides which version of an op a node means. Add the domain to `opset_import`; a "
    "function has its own list and does not inherit the model's."};

inline constexpr Check kImpliedOpset{
    "implied-opset", Level::kWarning, "A well-known domain is used without an opset import.",
    "ONNX Runtime takes the newest version that it has, so the meaning can change with an update, "
    "and other tools refuse the model. Add the domain to `opset_import`."};

inline constexpr Check kUndefinedValue{
    "undefined-value", Level::kError, "A node or an output names a value that nothing defines.",
    "A value is an input, a weight or a node's output. An edit that removed or renamed its "
    "producer is the usual cause."};

inline constexpr Check kDuplicateValue{
    "duplicate-value", Level::kError, "Two definitions share one value name.",
    "A name is defined once in a graph, and a node in a subgraph may not reuse a name that is "
    "visible from outside. Rename one; when merging models, use onnx.compose.add_prefix."};

inline constexpr Check kDuplicateWeight{
    "duplicate-weight", Level::kWarning, "Two initializers share one name.",
    "ONNX Runtime and bbc take the last, and other tools refuse the model. Remove or rename one."};

inline constexpr Check kDuplicateNodeName{"duplicate-node-name", Level::kError,
                                          "Two nodes of one graph share a name.",
                                          "ONNX Runtime refuses the model, though it lets "
                                          "Constants share names. Rename one of the nodes, "
                                          "or leave it without a name."};

inline constexpr Check kDuplicateFunction{
    "duplicate-function", Level::kWarning, "Two functions share a domain, name and overload.",
    "bbc takes the last, as ONNX Runtime 1.26 does. ONNX Runtime 1.32 and ONNX's checker refuse "
    "the model. Remove one, or give it another name or overload."};

inline constexpr Check kDuplicateMetadata{
    "duplicate-metadata", Level::kWarning, "A metadata key appears twice in one place.",
    "Readers differ in which entry they take; bbc takes the first. Remove one of them."};

inline constexpr Check kMalformedNode{
    "malformed-node", Level::kError, "A node is not well formed, whatever its op.",
    "It has no op, or an attribute that is repeated or lacks its type or value. Correct the code "
    "that makes the node; onnx.helper.make_node fills in these fields."};

inline constexpr Check kGraphCycle{
    "graph-cycle", Level::kError, "Nodes depend on each other in a cycle.",
    "No order can run them. Rewire one of the inputs; to carry state, use a Loop or a Scan."};

inline constexpr Check kUnsortedNodes{
    "unsorted-nodes", Level::kWarning, "A node comes before the node that makes its input.",
    "ONNX requires producers first. ONNX Runtime sorts the main graph itself, but other tools "
    "refuse the model. The artifact of `bbc compile` is sorted."};

inline constexpr Check kMissingFunction{
    "missing-function", Level::kError, "A recording calls a function that it does not hold.",
    "The file was edited or put together from parts. Record the program again."};

inline constexpr Check kRecursiveFunction{
    "recursive-function", Level::kError, "A function calls itself, directly or through others.",
    "Runtimes inline functions, so recursion never ends. Write the repetition as a Loop."};

inline constexpr Check kInvalidTensor{
    "invalid-tensor", Level::kError, "A weight's or constant's type, dims and data disagree.",
    "A tool changed one of them without the others. Build tensors with "
    "onnx.numpy_helper.from_array, which keeps them consistent."};

inline constexpr Check kUntypedInput{
    "untyped-input", Level::kError, "An input of the model has no type.",
    "Runtimes refuse the model. Declare the input's element type."};

inline constexpr Check kExternalData{
    "external-data", Level::kError, "A weight's external data is missing or out of reach.",
    "The file must be in the model's folder or below it, under the name that the model records, "
    "and hold the whole range. A link must stay in that folder, or in the one that the model "
    "itself resolves to."};

inline constexpr std::array kLoadChecks = {
    &kCannotRead,        &kCannotWrite,       &kNotAModel,         &kCorruptModel,
    &kModelSyntax,       &kLimitExceeded,     &kVersionTooNew,     &kMissingOpset,
    &kImpliedOpset,      &kUndefinedValue,    &kDuplicateValue,    &kDuplicateWeight,
    &kDuplicateNodeName, &kDuplicateFunction, &kDuplicateMetadata, &kMalformedNode,
    &kGraphCycle,        &kUnsortedNodes,     &kMissingFunction,   &kRecursiveFunction,
    &kInvalidTensor,     &kUntypedInput,      &kExternalData};

}  // namespace bbc::core::checks
