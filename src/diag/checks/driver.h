#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kNotAnArtifact{
    "not-an-artifact", Level::kError,
    "A model that bbc has not compiled was loaded as an artifact.",
    "Only the output of `bbc compile` holds requirements and derived shapes. Compile it first."};

inline constexpr Check kArtifactTooNew{
    "artifact-too-new", Level::kError, "An artifact has a format that this bbc does not know.",
    "A later release wrote it. Use that release, or compile the original model with this one."};

inline constexpr Check kDamagedArtifact{
    "damaged-artifact", Level::kError, "An artifact's record cannot be read.",
    "The metadata entry `bbc.artifact` was changed, or no longer fits the model. Compile the "
    "original model again, or remove the entry."};

inline constexpr Check kInvalidSizes{
    "invalid-sizes", Level::kError, "The input sizes given for a typed model do not describe it.",
    "Each open dim needs one size of 0 or more within what the bindings gave it, and each shape "
    "must fit its input. `bbc inspect` "
    "lists the inputs and their dims."};

inline constexpr Check kAssumptionViolated{
    "assumption-violated", Level::kError, "The derived shapes do not hold at the given sizes.",
    "The model may still run at them. Compile it with those sizes fixed, which needs no "
    "assumption."};

inline constexpr Check kCallbackFailed{
    "callback-failed", Level::kError, "Code that the program gave to bbc threw an exception.",
    "A rule, observer, stage or progress function threw, and bbc stopped. The fault lies in the "
    "program that embeds bbc."};

inline constexpr Check kOutOfMemory{"out-of-memory", Level::kError, "bbc ran out of memory.",
                                    "Give the process more memory, or check fewer models at once."};

inline constexpr Check kInternalError{
    "internal-error", Level::kError, "bbc met a fault of its own.",
    "It says nothing about the model. Please report it, with the model if you can."};

inline constexpr std::array kDriverChecks = {
    &kNotAnArtifact,      &kArtifactTooNew, &kDamagedArtifact, &kInvalidSizes,
    &kAssumptionViolated, &kCallbackFailed, &kOutOfMemory,     &kInternalError};

}  // namespace bbc::core::checks
