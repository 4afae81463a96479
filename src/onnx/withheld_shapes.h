#pragma once

#include <map>
#include <string_view>

#include "ir/model.h"

namespace bbc::core {

// The text of each `bbc.shape` in the model's inputs, outputs and value_info.
std::map<ValueId, std::string_view> ReadWithheldShapes(const Model& model);

}  // namespace bbc::core
