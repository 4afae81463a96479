#pragma once

#include <array>

#include "diag/remarks.h"

namespace bbc::core::remarks {

inline constexpr RemarkName kSlotBound{"refine-slots", RemarkKind::kApplied, "slot-bound",
                                       "slot, role, slot-id", "A node found its binding."};
inline constexpr RemarkName kPortLeftOpen{
    "refine-slots", RemarkKind::kMissed, "port-left-open", "slot, port",
    "A port has no concrete storage type, so its uses settle it."};
inline constexpr RemarkName kValuePreserved{"propagate", RemarkKind::kApplied, "value-preserved",
                                            "source",
                                            "A node's output is the same value as an earlier one."};
inline constexpr RemarkName kContentsKnown{"solve", RemarkKind::kApplied, "contents-known",
                                           "elements",
                                           "The elements of a node's output were worked out."};
inline constexpr RemarkName kBranchFolded{
    "solve", RemarkKind::kApplied, "branch-folded", "condition",
    "The condition of an If is known, so one branch decides the result."};
inline constexpr RemarkName kCallReused{"solve", RemarkKind::kApplied, "call-reused", "function",
                                        "The function was already solved for these operand types."};
inline constexpr RemarkName kDeclarationUsed{
    "solve", RemarkKind::kApplied, "declaration-used", "type",
    "Nothing could be derived for a value, so its declared type was taken."};
inline constexpr RemarkName kShapeUnknown{
    "solve", RemarkKind::kMissed, "shape-unknown", "reason",
    "A shape could not be derived, though the node's operands have theirs."};
inline constexpr RemarkName kDeferred{"solve", RemarkKind::kMissed, "deferred", "",
                                      "A rule waits for the type of an operand."};
inline constexpr RemarkName kRequirement{"solve", RemarkKind::kAnalysis, "requirement", "condition",
                                         "The node fails unless the input sizes meet a condition."};
inline constexpr RemarkName kAssumption{"solve", RemarkKind::kAnalysis, "assumption", "condition",
                                        "The node's shape relies on a condition."};
inline constexpr RemarkName kDataDependent{"solve", RemarkKind::kAnalysis, "data-dependent",
                                           "symbol",
                                           "A size depends on data and got a symbol of its own."};
inline constexpr RemarkName kSlotUsage{"validate", RemarkKind::kAnalysis, "slot-usage",
                                       "slot, nodes, is-dependency", "How a binding is used."};

inline constexpr RemarkName kRewritten{
    "simplify", RemarkKind::kApplied, "rewritten", "rewrite",
    "A rewrite was made. [simplify.md](simplify.md) lists them."};
inline constexpr RemarkName kNotRewritten{
    "simplify", RemarkKind::kMissed, "not-rewritten", "rewrite, reason",
    "A node has the form that a rewrite looks for, but must stay."};

inline constexpr std::array kAll = {
    &kSlotBound,  &kPortLeftOpen,    &kValuePreserved, &kContentsKnown, &kBranchFolded,
    &kCallReused, &kDeclarationUsed, &kShapeUnknown,   &kDeferred,      &kRequirement,
    &kAssumption, &kDataDependent,   &kSlotUsage,      &kRewritten,     &kNotRewritten};

}  // namespace bbc::core::remarks
