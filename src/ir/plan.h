#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/id.h"
#include "ir/model.h"
#include "ir/stamps.h"

// What an artifact says beyond its model. src/artifact decides it, and the emitter only writes it.
namespace bbc::core {

// Neither a size nor a name: unknown.
struct PlannedDim {
  std::optional<std::int64_t> size;
  std::string name;

  bool operator==(const PlannedDim&) const = default;
};

// Where a declaration's shape comes from. The source is the entry that the declaration replaces.
enum class ShapeFrom : std::uint8_t {
  kNowhere,
  kDims,
  kSourceRank,  // The source's rank, if it has one, and no sizes.
  // These two give no shape if the source has none.
  kDimsInSource,     // The source's rank, and those of the dims that it states too.
  kDimsLeavingOpen,  // The dims, but no number where the source has none.
};

struct Declaration {
  Form form;
  ElementType element = ElementType::kUndefined;
  std::string opaque_domain;  // If not empty, this is an opaque type named by the denotation.
  std::string denotation;     // Empty: the source's stays.
  ShapeFrom shape_from = ShapeFrom::kNowhere;
  std::vector<PlannedDim> dims;
  std::string withheld;  // The `bbc.shape` of an entry whose shape is not the dims.
};
using DeclarationId = Id<struct DeclarationTag>;

struct Plan {
  IdVector<DeclarationId, Declaration> declarations;  // Values share them.
  IdVector<ValueId, DeclarationId> declared;          // None: what the source says stays.
  // Inputs and outputs of subgraphs that stay as they are, whatever their value declares.
  std::set<std::pair<GraphId, ValueId>> kept_ports;
  Stamps stamps;
};

}  // namespace bbc::core
