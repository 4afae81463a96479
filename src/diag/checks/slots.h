#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kDialectVersion{
    "dialect-version", Level::kError, "A recording is in a version that bbc does not read.",
    "bbc reads version 1 of the bytesandbrains dialect. Record the program with a release that "
    "writes that version."};

inline constexpr Check kMissingSlot{
    "missing-slot", Level::kError, "A node that a component must run names no slot.",
    "The runtime finds a node's component by the node's `required_trait` and `slot_id` metadata. "
    "Record the program again, or set both."};

inline constexpr Check kMissingTrait{
    "missing-trait", Level::kError, "A node has a slot id and no trait.",
    "A slot is a role and a number, and the `required_trait` metadata gives the role. Set it, as "
    "in `ModelRuntime`."};

inline constexpr Check kMissingSlotId{
    "missing-slot-id", Level::kError, "A node has a trait and no slot id.",
    "The runtime dispatches by the `slot_id` metadata. Set it to the number of the node's slot."};

inline constexpr Check kInvalidSlotId{
    "invalid-slot-id", Level::kError, "A node's slot id is not a valid number.",
    "A slot id is a decimal number from 0 to 4294967295. Correct the `slot_id` metadata."};

inline constexpr Check kUnknownRole{
    "unknown-role", Level::kError, "A node requires a trait that is none of the eight roles.",
    "A trait is a role's name followed by `Runtime`. Correct the `required_trait` metadata."};

inline constexpr Check kAmbiguousRole{
    "ambiguous-role", Level::kError, "It is unclear which binding belongs to which slot.",
    "A binding may leave out `slot_id` only where its role has one binding and one slot. Bind "
    "each slot of the role once, with its `slot_id`."};

inline constexpr Check kUnknownSlot{
    "unknown-slot", Level::kError, "No binding of a node's role has the node's slot id.",
    "The message lists the ids that are bound. Correct a binding's `slot_id`, or add a binding."};

inline constexpr Check kMissingCodecPort{
    "missing-codec-port", Level::kError, "A codec node names no port.",
    "Set the `codec.port` metadata: `out` for Encode, and `in` for Decode and Train."};

inline constexpr Check kInvalidCodecPort{
    "invalid-codec-port", Level::kError, "A codec node names the wrong port.",
    "The `codec.port` metadata is `out` for Encode, and `in` for Decode and Train."};

inline constexpr Check kUnknownMethod{
    "unknown-method", Level::kError, "A node asks a slot or the runtime for an op that it lacks.",
    "Such a node installs, and fails when it fires. Correct its name or, if your component does "
    "have the op, describe it under `ops` in spec.json."};

inline constexpr Check kBundleMismatch{
    "bundle-mismatch", Level::kError, "A bundle is taken apart into other parts than it holds.",
    "An Unbundle gives back what the Bundle was given: as many parts, of the same types, in the "
    "same order. Change either to match the other."};

inline constexpr Check kUnboundSlot{
    "unbound-slot", Level::kError, "The model uses a role that nothing is bound to.",
    "Add a binding under `slots` in spec.json, and pass the file with `--bindings`. `bbc init` "
    "prints one for each slot."};

inline constexpr Check kUnboundDependency{
    "unbound-dependency", Level::kError, "A component depends on a slot that is not bound.",
    "Each key of `depends` is the name of another binding. Add that binding; no node has to use "
    "it."};

inline constexpr Check kDependencyRoleMismatch{
    "dependency-role-mismatch", Level::kError, "A component depends on a slot of another role.",
    "Bind a component of the needed role under that name, or depend on another slot."};

inline constexpr Check kDependencyCycle{
    "dependency-cycle", Level::kError, "Components depend on each other in a cycle.",
    "None of them can be constructed first. Remove one of the `depends` entries."};

inline constexpr Check kUnusedBinding{
    "unused-binding", Level::kWarning, "No node uses a binding, and nothing depends on it.",
    "The runtime would construct the component for nothing. Remove the binding, or check its role "
    "and `slot_id`. Protocols are exempt: they need no node."};

inline constexpr Check kUnstampableName{
    "unstampable-name", Level::kError, "A name cannot be written in the binding table.",
    "The runtime ends the module's name at the first dot, and a component's at the first `|`. "
    "Rename the module or the component."};

inline constexpr Check kUnresolvedType{
    "unresolved-type", Level::kError, "A value that a runtime will see has no concrete type.",
    "Values of a recording, results of slots and values with a denotation must end at one type. "
    "Give the slot a concrete `storage` type, or pass `--permissive`."};

inline constexpr Check kConstantDoesNotFit{
    "constant-does-not-fit", Level::kError, "A constant cannot take its backend's storage type.",
    "A Backend's constants are converted to the type that it stores, and this one would change "
    "its value. Bind a wider type, or change the constant."};

inline constexpr std::array kSlotChecks = {
    &kDialectVersion,   &kMissingSlot,       &kMissingTrait,           &kMissingSlotId,
    &kInvalidSlotId,    &kUnknownRole,       &kAmbiguousRole,          &kUnknownSlot,
    &kMissingCodecPort, &kInvalidCodecPort,  &kUnknownMethod,          &kBundleMismatch,
    &kUnboundSlot,      &kUnboundDependency, &kDependencyRoleMismatch, &kDependencyCycle,
    &kUnusedBinding,    &kUnstampableName,   &kUnresolvedType,         &kConstantDoesNotFit};

}  // namespace bbc::core::checks
