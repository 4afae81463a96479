#pragma once

#include <cstdint>
#include <optional>

#include "bindings/json.h"
#include "bindings/source.h"

namespace bbc::core {

enum class DocumentKind : std::uint8_t { kSpec, kProject, kBaseline };

// Reports and takes out all that proto/bindings.proto does not allow: unknown and repeated keys,
// and values of the wrong kind. A member that is null is taken out silently, as if absent.
void ConformToSchema(JsonValue& root, DocumentKind kind, SpecReporter& reporter);

// A whole number from 0 up. As in protobuf's JSON, it may be quoted, and then hexadecimal too.
std::optional<std::uint64_t> WholeNumberOf(const JsonValue& value);

}  // namespace bbc::core
