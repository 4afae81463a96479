#pragma once

#include <string>

#include "ir/model.h"
#include "ops/kernels.h"

namespace bbc::core {

// The types that choose a kernel: "bool", or "u8 and i8".
std::string KernelTypesText(const Schema& schema, const NodeTypes& types);

// The types that `op` does take in place of one of these, and the Cast that would serve. Empty if
// no one type is to blame.
std::string AdviseCast(const Model& model, NodeId node, const RuntimeOp& op,
                       const NodeTypes& types);

}  // namespace bbc::core
