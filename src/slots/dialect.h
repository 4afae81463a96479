#pragma once

#include <string_view>

#include "bindings/spec.h"
#include "ir/model.h"
#include "types/lattice.h"

// The names and the layout of the bytesandbrains dialect.
namespace bbc::core::dialect {

inline constexpr std::string_view kPrefix = "ai.bytesandbrains.";

inline constexpr std::string_view kTraitKey = "ai.bytesandbrains.required_trait";
inline constexpr std::string_view kSlotIdKey = "ai.bytesandbrains.slot_id";
inline constexpr std::string_view kCodecPortKey = "ai.bytesandbrains.codec.port";
inline constexpr std::string_view kSentValueKey = "ai.bytesandbrains.synthesized_from_send";
inline constexpr std::string_view kPhaseKey = "ai.bytesandbrains.module_phase";
inline constexpr std::string_view kVersionKey = "ai.bytesandbrains.ir_version";
inline constexpr std::string_view kPassportKey = "ai.bytesandbrains.compiled";
inline constexpr std::string_view kBindingKeyPrefix = "ai.bytesandbrains.binding.";

inline constexpr std::string_view kSyscallDomain = "ai.bytesandbrains.syscall";
inline constexpr std::string_view kWireDomain = "ai.bytesandbrains.wire";
inline constexpr std::string_view kCompositeDomain = "ai.bytesandbrains.composite";
inline constexpr std::string_view kAddressBookDomain = "ai.bytesandbrains.address_book";
inline constexpr std::string_view kRegistryDomain = "ai.bytesandbrains.protocol.global_registry";
inline constexpr std::string_view kRoleDomainPrefix = "ai.bytesandbrains.role.";

inline constexpr std::string_view kOpaqueDomain = "ai.bytesandbrains";

// A recording has only functions. An ordinary graph may hold the dialect's ops too.
inline constexpr Dialect kDialect = {
    .with_graph = {.host_domain_prefix = kPrefix},
    .functions_only = Conventions{.has_opsets = false,
                                  .has_shapes = false,
                                  .subgraphs_may_return_outer_values = true,
                                  .call_domain = "ai.bytesandbrains.module",
                                  .unknown_input_type = "bytes",
                                  .host_domain_prefix = kPrefix}};

inline bool IsRecording(const Model& model) { return !model.main; }

// The domain of a role's methods. Empty for Backend and Protocol, which have no fixed set.
std::string_view MethodDomain(Role role);

// The function that a runtime installs. None unless the model is a recording.
BodyId RootOf(const Model& model);
inline BodyId EntryOf(const Model& model) { return model.main ? model.main : RootOf(model); }
// The runtime starts such a function, though nothing calls it.
inline bool IsPhase(const Body& body) { return FindMetadata(body.metadata, kPhaseKey).has_value(); }
// True for the functions that only the bootstrap reaches.
IdVector<BodyId, bool> BootstrapSide(const Model& model);

// The type that a value's declaration claims. None for a placeholder or an unknown denotation.
// Ask only where the author chose the type: the recorder calls every Backend result f32.
TypeId ClaimedType(const Model& model, const Lattice& lattice, ValueId value);
// The value's denotation if no type has it, else empty.
std::string_view UnknownDenotation(const Model& model, const Lattice& lattice, ValueId value);
// Whether a value of an ordinary graph has a denotation of ours, not one such as ONNX's "IMAGE".
bool IsDenoted(const Lattice& lattice, const Value& value);

}  // namespace bbc::core::dialect
