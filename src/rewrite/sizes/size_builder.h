#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dims/expr/node.h"
#include "rewrite/site.h"
#include "rewrite/sizes/size_index.h"

namespace bbc::core::rewrite {

// Adds to a patch the nodes that compute formulas, from the sizes and shapes that the site sees.
// Where it cannot, it gives no value and adds nothing.
class SizeBuilder {
 public:
  // Which is cheaper depends on what else is alive, so callers try both.
  enum class From : std::uint8_t { kSizes, kShapes };

  SizeBuilder(const Site& site, Patch& patch, From from);

  // Of type i64. A scalar has one element.
  ValueId Build(const Dims& elements, bool scalar);
  // Of a value that is built or was there.
  Lateness LatenessOf(ValueId value) const;

 private:
  struct Wanted {
    Dims elements;
    bool scalar = false;
  };

  ValueId Existing(const Wanted& wanted) const;
  ValueId InOneNode(const Wanted& wanted);
  ValueId ShapeSlice(const Wanted& wanted);
  ValueId PickedFromSizes(const Wanted& wanted);
  ValueId PickedFromShape(const Wanted& wanted);
  ValueId Joined(const Wanted& wanted);
  ValueId Computed(const Wanted& wanted);
  ValueId OfPolynomial(const Wanted& wanted);
  ValueId OfAtom(const Atom& atom, const Wanted& wanted);
  ValueId Combine(std::string_view op, Dim a, Dim b, const Wanted& wanted);
  ValueId Gather(ValueId list, const Dims& held, const Wanted& wanted);
  ValueId Add(NewNode node, const Wanted& wanted);

  const Site& site_;
  const SizeIndex& index_;
  GraphId graph_;
  Patch& patch_;
  From from_;
  int steps_left_;
};

}  // namespace bbc::core::rewrite
