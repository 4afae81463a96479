#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "bindings/spec.h"
#include "solve/rule.h"

// The signatures of role methods and of the runtime's built-in ops.
namespace bbc::core {

// The type of one input or output.
struct MethodPort {
  enum class Kind : std::uint8_t {
    kStorage,   // That of one of the slot's ports.
    kFixed,     // The lattice node `type`.
    kAnything,  // Only its arrival, or its bytes, matter.
    kClaimed,   // What the author declared, else bytes.
  };

  static constexpr MethodPort Storage(int port = 0) {
    return {.kind = Kind::kStorage, .port = port};
  }
  static constexpr MethodPort Fixed(std::string_view type) {
    return {.kind = Kind::kFixed, .type = type};
  }
  static constexpr MethodPort Anything() { return {.kind = Kind::kAnything}; }
  static constexpr MethodPort Claimed() { return {.kind = Kind::kClaimed}; }
  // Also the result of a method that returns nothing.
  static constexpr MethodPort Trigger() { return Fixed("trigger"); }

  Kind kind = Kind::kAnything;
  int port = 0;  // Index in PortsOf(role).
  std::string_view type;
};

struct Method {
  std::string_view name;
  std::vector<MethodPort> inputs;
  std::vector<MethodPort> outputs;  // A node may leave out the last ones.
  std::string_view count;           // A required attribute that holds a count, if any.
  bool more_inputs = false;         // Further inputs only make it wait.
};

// Empty for Backend and Protocol.
std::vector<Method> MethodsOf(Role role);

// Types a node by its signature. `first_port` is its slot's, in Problem::shared_types.
void ApplyMethod(RuleContext& context, const Method& method, int first_port = 0);

inline constexpr int kAnyCount = std::numeric_limits<int>::max();
// Fails unless the node has `min` to `max` inputs, and omits none of the first `min`.
void RequireInputCount(const RuleContext& context, int min, int max);
void RequireOutputCount(const RuleContext& context, int min, int max);

// The rule of an op whose outputs have the types that they are declared with, else bytes.
void TypeByClaims(RuleContext& context);

}  // namespace bbc::core
