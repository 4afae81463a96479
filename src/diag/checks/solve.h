#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kWrongArity{
    "wrong-arity", Level::kError, "A node has too few or too many inputs or outputs.",
    "The op's schema, or the function that the node calls, fixes how many it takes. This often "
    "follows a change of the opset number that did not convert the nodes."};

inline constexpr Check kUnknownAttribute{
    "unknown-attribute", Level::kError, "A node has an attribute that its op does not take.",
    "Several attributes, such as `axes`, became inputs in later opsets. Export at the opset that "
    "you need, or convert with onnx.version_converter; editing the number is not enough."};

inline constexpr Check kMissingAttribute{
    "missing-attribute", Level::kError, "A node lacks an attribute that its op requires.",
    "The op has no default for it, so runtimes refuse the model. Set the attribute."};

inline constexpr Check kInvalidAttribute{
    "invalid-attribute", Level::kError, "An attribute has a type or value that is never valid.",
    "Examples are a stride of 0, a string where a number belongs, and a mode that the op does "
    "not have. Correct the attribute where the node is made."};

inline constexpr Check kTypeMismatch{
    "type-mismatch", Level::kError, "Two values must have one type and do not.",
    "ONNX never converts types by itself. The notes trace both types to their origins: change "
    "one of those, or insert a Cast."};

inline constexpr Check kTypeNotAllowed{
    "type-not-allowed", Level::kError, "An op does not take a value of this type.",
    "The message lists the types that it takes. Insert a Cast or, if your backend does run this "
    "form, describe it under `ops` in spec.json."};

inline constexpr Check kRankMismatch{
    "rank-mismatch", Level::kError, "An operand has the wrong number of dims.",
    "Reshape, squeeze or unsqueeze the operand to the rank that the op needs."};

inline constexpr Check kAxisOutOfRange{
    "axis-out-of-range", Level::kError, "An axis names a dim that the operand does not have.",
    "A tensor of rank r has axes -r to r-1. Either the axis or the operand's rank is wrong."};

inline constexpr Check kShapeMismatch{
    "shape-mismatch", Level::kError, "Sizes that must agree differ at every input size.",
    "Examples are the inner dims of a MatMul, the channels of a Conv and its weight, and the "
    "other axes of a Concat. The usual cause is a weight from another configuration."};

inline constexpr Check kBroadcastMismatch{
    "broadcast-mismatch", Level::kError, "Operands cannot be broadcast together.",
    "Counting from the last axis, each pair of sizes must be equal, or one of them must be 1."};

inline constexpr Check kElementCountMismatch{
    "element-count-mismatch", Level::kError, "A reshape would change the number of elements.",
    "Tracing often bakes an example's size into the target shape. Compute the target from the "
    "operand's shape, or use -1 for one dim."};

inline constexpr Check kIndexOutOfRange{
    "index-out-of-range", Level::kError, "An index lies outside the axis that it selects from.",
    "An axis of size n takes indices -n to n-1. Enlarge the table or correct the indices."};

inline constexpr Check kInvalidOperand{
    "invalid-operand", Level::kError, "An operand holds a value that the op cannot run with.",
    "Examples are a negative size, a step of 0, and a k above the size of the axis."};

inline constexpr Check kNoMatchingSignature{
    "no-matching-signature", Level::kError, "A node fits none of its op's signatures.",
    "The notes give each signature and why it does not fit. Change the operands, or add a "
    "signature under `ops` in spec.json."};

inline constexpr Check kRuleFailed{
    "rule-failed", Level::kError, "A rule supplied by the program refused a node.",
    "The program that embeds bbc has its own rule for this op, and the message is that rule's."};

inline constexpr Check kRequirementViolated{
    "requirement-violated", Level::kError, "The model cannot run at a size that you bound.",
    "A number or range from `--dim` or the spec's `dims` includes a size at which a node fails. "
    "Bind sizes within the limit, or export the model with a higher one."};

inline constexpr Check kBranchAlwaysFails{
    "branch-always-fails", Level::kWarning, "A branch or loop body fails whenever it runs.",
    "The model runs only while the data keeps it out of this subgraph."};

inline constexpr Check kUnknownOp{
    "unknown-op", Level::kWarning, "bbc has no rule for an op.",
    "Its outputs take their declared types, if any, and checking goes on past it. Describe the "
    "op under `ops` in spec.json; `bbc init` prints an entry to start from."};

inline constexpr Check kNoSuchOp{
    "no-such-op", Level::kError, "A standard domain has no such op at the imported opset.",
    "Either the name is misspelt or the op arrived in a later opset than the model imports."};

inline constexpr Check kDeclaredTypeMismatch{
    "declared-type-mismatch", Level::kError, "A value is declared with a type it does not have.",
    "Runtimes refuse the model. A precision converter that changes `value_info` and misses a "
    "Cast, or the reverse, is the usual cause. Correct the node or the declaration."};

inline constexpr Check kAnalysisCutShort{
    "analysis-cut-short", Level::kWarning, "Calls, loops or proofs took more work than bbc allows.",
    "Functions called with very many different shapes, deeply nested loops and broadcasts of many "
    "unrelated dims can take exponential time. Past the limit, results are left unknown and "
    "conditions undecided."};

inline constexpr Check kRunsOnlyWhenEmpty{
    "runs-only-when-empty", Level::kError, "The model fails unless an input is empty.",
    "A node needs an input dim to be 0. The notes show how it fails when that dim is 1. If empty "
    "inputs are meant, bind the dim to 0."};

inline constexpr std::array kSolveChecks = {&kWrongArity,
                                            &kUnknownAttribute,
                                            &kMissingAttribute,
                                            &kInvalidAttribute,
                                            &kTypeMismatch,
                                            &kTypeNotAllowed,
                                            &kRankMismatch,
                                            &kAxisOutOfRange,
                                            &kShapeMismatch,
                                            &kBroadcastMismatch,
                                            &kElementCountMismatch,
                                            &kIndexOutOfRange,
                                            &kInvalidOperand,
                                            &kNoMatchingSignature,
                                            &kRuleFailed,
                                            &kRequirementViolated,
                                            &kRunsOnlyWhenEmpty,
                                            &kBranchAlwaysFails,
                                            &kUnknownOp,
                                            &kNoSuchOp,
                                            &kDeclaredTypeMismatch,
                                            &kAnalysisCutShort};

}  // namespace bbc::core::checks
