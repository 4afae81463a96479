#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"
#include "types/lattice.h"

// spec.json as plain data. Type names are still text here; ValidateSpec checks them.
namespace bbc::core {

enum class Role : std::uint8_t {
  kBackend,
  kIndex,
  kModel,
  kAggregator,
  kCodec,
  kDataSource,
  kPeerSelector,
  kProtocol,
};

struct TargetSpec {
  std::optional<std::vector<std::string>> ops;
  std::optional<std::vector<std::string>> types;
  std::optional<int> max_rank;
  bool static_shapes = false;
  bool broadcast = true;
  Place place;
};

struct SlotSpec {
  std::string name;
  Role role = Role::kBackend;
  std::string component;
  std::optional<std::uint32_t> slot_id;
  std::map<std::string, std::string> storage;  // Port to type id.
  std::map<std::string, Role> depends;         // Slot name to role.
  std::optional<TargetSpec> target;
  Place place;
};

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
};

struct TypeSpec {
  TypeNode node;
  Place place;
};

struct OpSpec {
  std::string domain;
  std::string name;
  std::string signature;
  std::map<std::string, std::vector<std::string>> where;
  Place place;
};

class SpecSource;

struct Spec {
  std::vector<SlotSpec> slots;
  std::map<std::string, DimSpec> dims;
  std::map<std::string, InputSpec> inputs;
  std::vector<TypeSpec> types;
  std::vector<OpSpec> ops;
  std::optional<TargetSpec> target;
  std::map<std::string, Level> rules;
  std::shared_ptr<const SpecSource> source;  // The text that it was read from, if any.
};

}  // namespace bbc::core
