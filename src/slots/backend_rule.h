#pragma once

#include <memory>

#include "slots/value_sources.h"
#include "solve/rule.h"

namespace bbc::core {

// Types the nodes of one op on one Backend slot.
struct BackendRule {
  int binding = kNoBinding;
  int storage_port = 0;  // In Problem::shared_types.
  TypeSet custom_types;  // The storage types of which ONNX knows nothing.
  bool widened = false;  // The spec's `ops` has an entry for the op.
  std::shared_ptr<const ValueSources> sources;

  void operator()(RuleContext& context, const Rule& op_rule) const;
};

// Whether a recording may ask a backend for this op of the default domain.
bool IsRecordedBackendOp(const Model& model, const Op& op);

}  // namespace bbc::core
