#pragma once

#include <deque>
#include <span>
#include <vector>

#include "artifact/record.h"
#include "compilation/compilation.h"
#include "ir/model.h"

// Where bbc derives no rank, an artifact keeps the one that the model declared, since ONNX's
// checker wants one. Its record lists these values, so that the claim is not later read as bbc's
// own.
namespace bbc::core {

using ValueNames = std::span<const ArtifactRecord::ValueName>;

// Sorted. `earlier` are those whose ranks were forgotten before solving.
std::vector<ArtifactRecord::ValueName> DeclaredRanksOf(const Compilation& compilation,
                                                       ValueNames earlier);

// Takes the shapes out of these values' declarations. The model then points into `storage`.
void ForgetDeclaredRanks(ValueNames names, Model& model, std::deque<DeclaredType>& storage);

}  // namespace bbc::core
