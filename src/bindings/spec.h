#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bbc/bindings.h"
#include "bbc/diagnostic.h"
#include "types/lattice.h"

// spec.json as plain data. Type names are still text here; ValidateSpec checks them.
namespace bbc::core {

// Inclusive. A number is a range of one size. A formula alone has the endless range from 0.
struct DimSpec {
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::int64_t step = 1;
  std::string formula;  // Of other dims, if the caller derives this one.
  Place place;

  SizeRange range() const { return {min, max, step}; }
  bool fixed() const { return formula.empty() && min == max; }
  bool ranged() const { return formula.empty() || range() != SizeRange(); }
};

struct InputSpec {
  struct Axis {
    std::optional<std::int64_t> size;
    std::string name;  // With neither, the model's own dim is kept. It may be a formula.
    std::optional<DimSpec> bound;  // As if it stood under `dims`.
  };
  // Inclusive.
  struct Elements {
    std::int64_t min = 0;
    std::int64_t max = 0;
  };
  std::string type;  // Empty: the model's own.
  std::optional<std::vector<Axis>> shape;
  Place place;
  Place text_place;
  std::optional<Elements> elements;  // What the caller promises of them.
};

struct TypeSpec {
  TypeNode node;
  Place place;
};

// Whether it says more of nodes and values than their runtime and versions.
inline bool LimitsNodes(const Target& target) {
  return target.ops || target.types || target.max_rank || target.static_shapes || !target.broadcast;
}

class SpecSource;

struct Spec {
  std::vector<Slot> slots;
  std::map<std::string, DimSpec> dims;
  std::map<std::string, InputSpec> inputs;
  std::map<std::string, InputSpec> outputs;  // An axis's name may be a formula.
  std::map<std::string, InputSpec> feeds;    // What one caller passes, which no artifact stores.
  std::vector<TypeSpec> types;
  std::vector<OpSignature> ops;
  std::optional<Target> target;
  std::map<std::string, Level> rules;
  std::map<std::string, Place> rule_places;
  std::vector<std::shared_ptr<const SpecSource>> sources;  // The texts that it was read from.
};

}  // namespace bbc::core
