#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "diag/findings.h"
#include "ir/dense.h"
#include "ir/draft.h"
#include "ir/model.h"

// Between a model and a draft of it.
namespace bbc::core {

// Nothing for a tensor that is sparse, or of a type that Dense does not hold. Raw data that is in
// the model's file is not copied.
std::optional<Dense> ReadDense(const Model& model, TensorId tensor);

// The values that the annotations for quantisation and for sharding name.
std::vector<ValueId> AnnotatedValues(const Model& model);

bool HasTrainingInfo(const Model& model);

struct Rebuilt {
  std::unique_ptr<Model> model;
  IdVector<NodeId, NodeId> sources;  // For each node, DraftNode::source.
};

// The model that a draft has become. Large tensors stay where they are, so the draft's model must
// outlive it.
Rebuilt RebuildModel(const Draft& draft, Findings& findings);

}  // namespace bbc::core
