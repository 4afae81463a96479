#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "diag/findings.h"
#include "ir/model.h"
#include "ir/plan.h"

// `bbc.shape`: a JSON list of numbers and formulas, with null for a size that is unknown.
namespace bbc::core {

std::string ShapeText(std::span<const PlannedDim> dims);

// What a model points into once its declarations were changed.
struct DeclarationStorage {
  std::deque<DeclaredType> types;
  std::deque<std::vector<DeclaredDim>> shapes;
  std::deque<std::string> names;
};

// Puts each withheld shape of an artifact in its value's declaration. A damaged one is reported.
void RevealWithheldShapes(Model& model, DeclarationStorage& storage, Findings& findings);

}  // namespace bbc::core
