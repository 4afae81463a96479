#pragma once

#include "base/id.h"
#include "bbc/planning.h"
#include "compilation/compilation.h"
#include "ir/model.h"

// Alias analysis of the main graph.
namespace bbc::core {

using BufferId = Id<struct BufferTag>;
// Activations of one type and shape, which are measured once.
using KindId = Id<struct KindTag>;

// What is the same at all sizes. A recording has no buffers.
struct MemoryLayout {
  IdVector<BufferId, Buffer> buffers;
  IdVector<ValueId, BufferId> buffer_of;  // None outside the main graph.
  IdVector<KindId, ValueId> kinds;        // One value of each.
  IdVector<BufferId, KindId> kind_of;     // None for weights and size tensors.
};

MemoryLayout LayoutOf(const Compilation& compilation);

}  // namespace bbc::core
