#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bindings/spec.h"
#include "ir/model.h"

namespace bbc::core {

inline constexpr int kNoBinding = -1;

// A slot that the model's nodes name.
struct UsedSlot {
  Role role = Role::kBackend;
  std::uint32_t id = 0;
  bool bootstrap = false;  // The bootstrap numbers its slots apart from the body.
  std::vector<NodeId> nodes;
  int binding = kNoBinding;  // Index in Spec::slots.
};

// How one binding of the spec is used.
struct BoundSlot {
  std::vector<NodeId> nodes;
  std::optional<std::uint32_t> id;  // Its slot's number in the body, else in the bootstrap.
  int first_port = 0;               // Its ports follow each other in Problem::shared_types.
};

// What slot refinement found.
struct SlotPlan {
  std::vector<UsedSlot> used;    // In order of first use.
  std::vector<BoundSlot> bound;  // As Spec::slots.
  // Nodes that were refused or have no binding. Nothing is derived from them.
  std::vector<NodeId> faulty;
  // An error hides the binding of some node, so one that seems unused may not be.
  bool in_doubt = false;
};

}  // namespace bbc::core
