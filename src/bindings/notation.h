#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "bbc/diagnostic.h"
#include "bindings/spec.h"

// The short notations that spec.json and the command line share.
namespace bbc::core {

struct NotationError {
  std::size_t offset = 0;  // In the text that was given.
  std::string message;
  std::string help;
};

template <typename T>
using Parsed = std::variant<T, NotationError>;

// "8", "1..512", "32..1024:32", "past + sequence" or "past + sequence in 1..512".
Parsed<DimSpec> ParseDimSizes(std::string_view text);
std::string ToString(const DimSpec& dim);

// Whether the text of an axis reads as a name. `a-b` does, though it may be a formula too.
bool IsPlainDimName(std::string_view text);

// "tensor.f32[batch, 3, _, 1..8, height=32..1024:32, past + sequence]", or
// "i64[batch, seq] in 0..30521". Any part may be left out.
Parsed<InputSpec> ParseInputType(std::string_view text);
// The same, where a dim has no range.
Parsed<InputSpec> ParseOutputType(std::string_view text);
// The same, where each dim is a number.
Parsed<InputSpec> ParseFeedType(std::string_view text);
std::string ToString(const InputSpec& input);
// The type that it names by its id or, as `f32`, by its element. None if it names no type.
TypeId TypeOf(const InputSpec& input, const Lattice& lattice);

// Nothing if ParseRuntime reads it.
std::optional<NotationError> MistakeInRuntime(std::string_view text);

// As the IR spells it: empty for ONNX's own.
std::string_view DomainOf(const OpSignature& op);

// The values of `rules`, in the order of Level.
inline constexpr std::array<std::string_view, 3> kLevelNames = {"off", "warn", "error"};
std::optional<Level> ParseLevel(std::string_view name);

}  // namespace bbc::core
