#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kSpecSyntax{
    "spec-syntax", Level::kError, "The spec is not JSON that bbc can read.",
    "The spec is a JSON object in UTF-8, without comments. A byte-order mark, CRLF and a trailing "
    "comma are accepted. The caret shows where reading stopped."};

inline constexpr Check kUnknownKey{
    "unknown-key", Level::kError, "The spec has a key that means nothing there.",
    "A misspelt key would be a binding that silently does nothing. The message offers the nearest "
    "valid key."};

inline constexpr Check kRepeatedKey{
    "repeated-key", Level::kError, "An object in the spec has one key twice.",
    "JSON readers disagree on which of the two counts. Merge them, or remove one."};

inline constexpr Check kInvalidSpec{
    "invalid-spec", Level::kError, "A value in the spec is missing or not valid.",
    "Examples are a string where a list belongs, an empty range, an unknown role or port, and two "
    "slots with one name. The message says what is expected."};

inline constexpr Check kUnknownType{
    "unknown-type", Level::kError, "The spec names a type that does not exist.",
    "Types go by their ids, such as `tensor.f32`. Declare your own under `types`."};

inline constexpr Check kInvalidSignature{
    "invalid-signature", Level::kError, "A signature under `ops` has a mistake.",
    "A signature reads like `(T[..., k], T[k, n]) -> T[..., n]`. The caret shows the mistake."};

inline constexpr Check kUnknownDim{
    "unknown-dim", Level::kError, "A size is bound to a dim that the model does not have.",
    "`--dim` and the spec's `dims` take the names of the inputs' dims and of the sizes that data "
    "decides, which `bbc inspect` lists. A formula names input dims only. "
    "Name an anonymous dim under `inputs` first."};

inline constexpr Check kUnknownInput{
    "unknown-input", Level::kError, "The spec describes an input that the model does not have.",
    "The keys of `inputs` are the names of the model's inputs, which `bbc inspect` lists."};

inline constexpr Check kInputConflict{
    "input-conflict", Level::kError,
    "The spec and the model, or two parts of either, disagree on an input.",
    "`inputs` can narrow a type and replace a shape, but it converts nothing. Give the model's "
    "own type, or only the shape. An initializer that is an input's default must fit that input, "
    "and a dim that is bound under two spellings must get the same sizes. A derived dim must "
    "not lead back to itself, and some size must meet its range."};

inline constexpr Check kSizeNotKnown{
    "size-not-known", Level::kError, "A signature takes a size from an operand that data decides.",
    "An operand that a signature reads with `$` must be a constant, or be computed from the "
    "sizes of the inputs. If it cannot be, write `_` for that size."};

inline constexpr Check kTargetOp{
    "target-op", Level::kError, "The target does not run an op that the model uses.",
    "Export the model without the op or, if the backend does run it, add it to the target's "
    "`ops`."};

inline constexpr Check kTargetType{
    "target-type", Level::kError, "A value has a type that the target does not have.",
    "Convert the model to one of the target's types or, if the backend does have this one, add it "
    "to the target's `types`."};

inline constexpr Check kTargetRank{
    "target-rank", Level::kError, "A value has more dims than the target allows.",
    "Merge axes with a Reshape, so that no tensor passes the target's `max_rank`."};

inline constexpr Check kTargetDynamicShape{
    "target-dynamic-shape", Level::kError, "The target needs static shapes, and a size varies.",
    "Bind each input dim to a number with `--dim` or the spec's `dims`. A size that data decides, "
    "as NonZero's, needs another op."};

inline constexpr Check kTargetBroadcast{
    "target-broadcast", Level::kError, "A node broadcasts, and the target does not.",
    "Operands must be scalars or of one shape. Add an Expand before the node."};

inline constexpr Check kTargetUnchecked{
    "target-unchecked", Level::kWarning, "bbc cannot tell whether a value fits the target.",
    "Its type or shape is unknown, most often after an op with no rule. Describe that op under "
    "`ops`, or the input under `inputs`."};

inline constexpr std::array kBindingChecks = {
    &kSpecSyntax,    &kUnknownKey,         &kRepeatedKey,     &kInvalidSpec,
    &kUnknownType,   &kInvalidSignature,   &kUnknownDim,      &kUnknownInput,
    &kInputConflict, &kSizeNotKnown,       &kTargetOp,        &kTargetType,
    &kTargetRank,    &kTargetDynamicShape, &kTargetBroadcast, &kTargetUnchecked};

}  // namespace bbc::core::checks
