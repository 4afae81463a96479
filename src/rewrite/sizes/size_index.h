#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "rewrite/site.h"

namespace bbc::core::rewrite {

// All elements of a small tensor of integers or bools, if each has a formula.
std::optional<std::vector<Element>> FormulasOf(const Site& site, ValueId value);

// How late a size is ready: how many size nodes lie behind it, and then how far into the sweep the
// last tensor is whose shape they read.
struct Lateness {
  int depth = 0;
  std::uint32_t source = 0;
  auto operator<=>(const Lateness&) const = default;
};

// Where the values that a sweep has passed hold which formulas.
class SizeIndex {
 public:
  // An element of a size tensor, or an axis of any tensor.
  struct Place {
    ValueId value;
    int index = 0;
  };

  explicit SizeIndex(const Draft& draft) : draft_(draft) {}

  void AddAxes(ValueId value);
  void AddResults(const Site& site);

  // Each gives only what `graph` sees and what is still alive, the earliest first.
  ValueId FindTensor(GraphId graph, ElementType type, const Shape& shape,
                     const std::vector<Element>& elements) const;
  std::vector<Place> ElementsThatAre(GraphId graph, Dim size) const;  // Of i64 lists.
  std::vector<Place> AxesThatAre(GraphId graph, Dim size) const;
  // The elements and axes that differ from `size` by a number.
  std::vector<Dim> Neighbours(Dim size) const;

  Lateness LatenessOf(ValueId value) const;

 private:
  using Places = absl::flat_hash_map<Dim, std::vector<Place>>;

  void AddPlace(Places& places, Dim size, Place place);
  std::vector<Place> Usable(const Places& places, GraphId graph, Dim size) const;

  const Draft& draft_;
  absl::flat_hash_map<std::tuple<ElementType, Shape, std::vector<Element>>, ValueId> tensors_;
  Places elements_;
  Places axes_;
  absl::flat_hash_map<Dim, std::vector<Dim>> neighbours_;
  absl::flat_hash_map<ValueId, Lateness> lateness_;
  std::uint32_t passed_ = 0;
};

}  // namespace bbc::core::rewrite
