#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/dense.h"
#include "ir/draft.h"
#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// What the rewrites need from outside.
struct RewriteHost {
  std::function<std::optional<Dense>(TensorId)> read;
  // Whether the target runs an op of the default domain on tensors of a type.
  std::function<bool(const Op&, ElementType)> runs;
  bool broadcasts = true;        // Whether the target does.
  std::int64_t spare_bytes = 0;  // By which the model may grow.
  std::vector<Cond> promised;    // What the user's bindings say of the input sizes.
  std::vector<ValueId> pinned;   // These must stay as they are.
};

// One rewrite that was made or, if it has a reason, missed.
struct RewriteEvent {
  std::string_view pattern;
  NodeId node;  // Of the model. With none, it is about a value or a function.
  ValueId value;
  BodyId function;
  std::string_view reason;
};

struct Rewritten {
  Draft draft;
  std::vector<RewriteEvent> made;
  std::vector<RewriteEvent> missed;  // Of the last sweep.
};

// Applies patterns until none matches. `solution` must hold at every size at which the model runs,
// so it rests on no assumption and on no declaration. The draft points into it.
Rewritten Rewrite(const Model& model, const Solution& solution, const RewriteHost& host);

}  // namespace bbc::core
