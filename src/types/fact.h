#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/id.h"
#include "types/contents.h"
#include "types/form.h"
#include "types/lattice.h"
#include "types/shape.h"
#include "types/type_set.h"

namespace bbc::core {

using TensorId = Id<struct TensorTag>;
struct Fact;

// A value as the solver sees it.
struct Operand {
  TypeVar type;
  const Fact* fact = nullptr;

  bool operator==(const Operand&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Operand& operand) {
    return H::combine(std::move(state), operand.type, operand.fact);
  }
};

// All that is known of a value besides its lattice type. The default is a plain value of which
// nothing is known.
struct Fact {
  Shape shape;  // In a container: what all its tensors have in common.
  Contents contents;
  TensorId stored;  // A weight or constant that holds the contents, read only when asked for.
  Form form;
  Dim length;                  // Of a sequence.
  std::vector<Operand> parts;  // Of a bundle, or of a sequence whose items are known one by one.

  bool operator==(const Fact&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Fact& fact) {
    return H::combine(std::move(state), fact.shape, fact.contents, fact.stored, fact.form,
                      fact.length, fact.parts);
  }
};

// Interns facts, so that equal facts have one address for as long as the table lives.
class FactTable {
 public:
  FactTable();
  ~FactTable();
  FactTable(const FactTable&) = delete;
  FactTable& operator=(const FactTable&) = delete;

  const Fact* Intern(Fact fact);
  // Not even the form is known.
  const Fact* unknown() const { return unknown_; }

  // What holds of a value of which either fact holds.
  const Fact* Join(const Fact* a, const Fact* b);
  const Fact* MapDims(const Fact* fact, const DimMapper& mapper);

 private:
  struct Set;
  std::unique_ptr<Set> set_;
  const Fact* unknown_;
};

// "f32[batch, 3]", "seq(i64[2])", "trigger"; "?" stands for what is unknown.
std::string DescribeType(const Lattice& lattice, const TypeSet& types, const Fact& fact);

}  // namespace bbc::core
