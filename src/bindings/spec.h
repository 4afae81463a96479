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

// Inclusive. A number is a range of one size.
struct DimSpec {
  std::int64_t min = 0;
  std::int64_t max = 0;
  Place place;

  bool fixed() const { return min == max; }
};

struct InputSpec {
  struct Axis {
    std::optional<std::int64_t> size;
    std::string name;  // With neither, the model's own dim is kept.
  };
  std::string type;  // Empty: the model's own.
  std::optional<std::vector<Axis>> shape;
  Place place;
  Place text_place;
};

struct TypeSpec {
  TypeNode node;
  Place place;
};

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
