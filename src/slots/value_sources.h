#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// Where a value may come from, over all calls, seen through renames, the wire and bundles.
struct ValueSource {
  static constexpr int kSeveral = -2;

  int maker = kNoBinding;  // The binding whose node makes it, or kSeveral.
  bool logical = false;    // It may have a type of its own: see backend_ports.h.
  NodeId bundle;           // A Bundle that makes it.

  bool operator==(const ValueSource&) const = default;
};
using ValueSources = IdVector<ValueId, ValueSource>;

// Needs the bindings to be matched. Linear in the size of the model.
ValueSources TraceValueSources(const Compilation& compilation);

}  // namespace bbc::core
